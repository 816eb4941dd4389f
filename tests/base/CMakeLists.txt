lull_unit_test(store_test.c)
lull_unit_test(library_test.c)
