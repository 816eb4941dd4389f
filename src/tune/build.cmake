# The model's sums are nearly all of a search's own cost, and vectorise only in another order.
set_source_files_properties(tune/model.c PROPERTIES COMPILE_OPTIONS
    "-O3;-fassociative-math;-ffinite-math-only;-fno-signed-zeros;-fno-trapping-math;-fno-math-errno")
