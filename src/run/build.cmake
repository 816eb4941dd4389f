# The process that tells `lull run` which signals the whole job got: see witness.h.
add_executable(signal-witness run/witness/main.c core/text.c)
lull_setup(signal-witness)
set_target_properties(signal-witness PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LULL_PARTS})
add_dependencies(lull signal-witness)
install(TARGETS signal-witness RUNTIME DESTINATION lib/lull)
