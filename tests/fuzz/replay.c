/* Runs a fuzz target on each file of a folder, without libFuzzer. */
#include "base/store.h"
#include "support.h"

#include <glob.h>
#include <stdio.h>

enum { LARGEST_INPUT = 1 << 20 };

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "Usage: %s FOLDER\n", argv[0]);
        return 2;
    }
    char pattern[PATH_MAX];
    glob_t inputs;
    snprintf(pattern, sizeof pattern, "%s/*", argv[1]);
    REQUIRE(!glob(pattern, 0, NULL, &inputs));
    for (size_t i = 0; i < inputs.gl_pathc; i++) {
        char *data;
        size_t size;
        fprintf(stderr, "%s\n", inputs.gl_pathv[i]);
        REQUIRE(!ll_store_read(inputs.gl_pathv[i], LARGEST_INPUT, &data, &size));
        LLVMFuzzerTestOneInput((const uint8_t *)data, size);
        free(data);
    }
    globfree(&inputs);
    return 0;
}
