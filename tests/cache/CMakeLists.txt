lull_unit_test(result_cache_test.c)
target_include_directories(result_cache_test PRIVATE ..)
