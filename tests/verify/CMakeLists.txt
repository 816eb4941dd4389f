lull_unit_test(benchmark_test.c ../sizing/simulated_clock.c)
target_include_directories(benchmark_test PRIVATE ..)
target_link_options(benchmark_test PRIVATE LINKER:--wrap=clock_gettime)
