set(doctor ${PROJECT_SOURCE_DIR}/src/cmd/doctor)
set(host ${PROJECT_SOURCE_DIR}/src/cmd/common/host)
file(GLOB judges CONFIGURE_DEPENDS ${doctor}/judge*.c)
set(pure ${host}/cpus.c ${host}/names.c ${host}/gpu_choice.c)

lull_unit_test(judge_test.c ${judges} ${pure} ${doctor}/findings.c ${doctor}/variables.c)
target_include_directories(judge_test PRIVATE ..)

add_executable(bind_under bind_under.c ${PROJECT_SOURCE_DIR}/src/cmd/run/bind.c ${pure}
               ${host}/files.c ${host}/gpus.c)
target_include_directories(bind_under PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bind_under PRIVATE lull-static)
