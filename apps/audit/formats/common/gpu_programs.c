/* A searcher's programs on a device, each built once. */
#include "formats/common/gpu.h"

#include <stdlib.h>
#include <string.h>

struct audit_program {
    struct audit_program *next;
    struct lull_program *built;
    const char *source;
    char defines[]; /* each ended by a NUL, and an empty one last */
};

static bool same_defines(const char *kept, const char *const *defines)
{
    for (; *defines; kept += strlen(*defines++) + 1)
        if (strcmp(kept, *defines) != 0)
            return false;
    return !*kept;
}

static int build(struct audit_gpu *gpu, const char *source, const char *const *defines,
                 const char *name)
{
    size_t bytes = 1;
    for (size_t i = 0; defines[i]; i++)
        bytes += strlen(defines[i]) + 1;
    struct audit_program *program = calloc(1, sizeof *program + bytes);
    if (!program)
        return audit_no_memory();
    struct lull_source request = {
        .size = sizeof request, .name = name, .text = source, .defines = defines};
    int status = audit_from_lull(lull_program_build(gpu->device, &request, &program->built));
    if (status) {
        free(program);
        return status;
    }
    for (char *end = program->defines; *defines; defines++)
        end = stpcpy(end, *defines) + 1;
    program->source = source;
    program->next = gpu->programs;
    gpu->programs = program;
    return 0;
}

int audit_gpu_kernel(struct audit_gpu *gpu, const char *source, const char *const *defines,
                     const char *name, struct lull_kernel **kernel)
{
    static const char *const none[] = {NULL};
    if (!defines)
        defines = none;
    struct audit_program *program = gpu->programs;
    while (program && !(program->source == source && same_defines(program->defines, defines)))
        program = program->next;
    if (!program) {
        int status = build(gpu, source, defines, name);
        if (status)
            return status;
        program = gpu->programs;
    }
    return audit_from_lull(lull_program_kernel(program->built, name, kernel));
}

void audit_gpu_drop_programs(struct audit_gpu *gpu)
{
    while (gpu->programs) {
        struct audit_program *program = gpu->programs;
        gpu->programs = program->next;
        lull_program_destroy(program->built);
        free(program);
    }
}
