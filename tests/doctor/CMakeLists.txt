set(doctor ${PROJECT_SOURCE_DIR}/src/doctor)
file(GLOB judges CONFIGURE_DEPENDS ${doctor}/judge*.c)
set(pure ${doctor}/cpus.c ${doctor}/names.c ${doctor}/gpu_choice.c)

lull_unit_test(judge_test.c ${judges} ${pure} ${doctor}/variables.c)
target_include_directories(judge_test PRIVATE ..)

add_executable(bind_under bind_under.c ${PROJECT_SOURCE_DIR}/src/run/bind.c ${pure}
               ${doctor}/files.c ${doctor}/gpus.c)
target_include_directories(bind_under PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bind_under PRIVATE lull-static)
