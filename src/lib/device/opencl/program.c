/* OpenCL programs and kernels. */
#include "lib/device/opencl/opencl.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int build(struct lull_program *program, const char *options)
{
    cl_device_id device = program->device->handle;
    return ll_opencl_check(ll_cl.BuildProgram(program->handle, 1, &device, options, NULL, NULL));
}

static char *build_log(const struct lull_program *program)
{
    cl_device_id device = program->device->handle;
    size_t size = 0;
    ll_cl.GetProgramBuildInfo(program->handle, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        ll_cl.GetProgramBuildInfo(program->handle, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

/* NVIDIA's compiler ignores "#line", so it counts the lines that Lull put before the source. */
static void renumber(char *log, const char *text)
{
    static const char file[] = "<kernel>:";
    const char *source = strstr(text, LL_SOURCE_MARK);
    long added = 1;
    for (const char *c = text; source && c < source; c++)
        added += *c == '\n';
    for (char *at = log, *end; source && (at = strstr(at, file));) {
        at += strlen(file);
        long line = strtol(at, &end, 10);
        if (line <= added)
            continue;
        char digits[24];
        int length = snprintf(digits, sizeof digits, "%ld", line - added);
        memcpy(at, digits, length);
        memmove(at + length, end, strlen(end) + 1);
    }
}

static void take_binary(const struct lull_program *program, struct ll_binary *binary)
{
    size_t size = 0;
    ll_cl.GetProgramInfo(program->handle, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    char *code = size ? malloc(size) : NULL;
    if (code &&
        !ll_cl.GetProgramInfo(program->handle, CL_PROGRAM_BINARIES, sizeof code, &code, NULL))
        *binary = (struct ll_binary){code, size, NULL};
    else
        free(code);
}

static char *join_options(const struct ll_compilation *compilation)
{
    char *options = NULL;
    size_t size;
    FILE *out = open_memstream(&options, &size);
    if (!out)
        return NULL;
    for (int i = 0; i < compilation->option_count; i++)
        fprintf(out, "%s ", compilation->options[i]);
    fclose(out);
    return options;
}

int ll_opencl_compile(struct lull_program *program, const struct ll_compilation *compilation,
                      struct ll_binary *binary)
{
    cl_int result;
    const char *text = compilation->text;
    program->handle =
        ll_cl.CreateProgramWithSource(program->device->context, 1, &text, NULL, &result);
    if (!program->handle)
        return ll_opencl_check(result);
    char *options = join_options(compilation);
    int status = options ? build(program, options) : ll_fail(ENOMEM, "no memory for the options");
    free(options);
    *compilation->log = build_log(program);
    if (*compilation->log && program->device->info.nvidia_arch)
        renumber(*compilation->log, text);
    /* PoCL keeps its own cache, and compiles every kernel once more when asked for a binary. */
    if (!status && !program->device->info.is_cpu)
        take_binary(program, binary);
    return status;
}

int ll_opencl_load(struct lull_program *program, const struct ll_binary *binary)
{
    cl_int result;
    cl_device_id device = program->device->handle;
    const unsigned char *code = (const unsigned char *)binary->code;
    program->handle = ll_cl.CreateProgramWithBinary(program->device->context, 1, &device,
                                                    &binary->size, &code, NULL, &result);
    if (!program->handle)
        return ll_opencl_check(result);
    int status = build(program, "");
    if (status)
        ll_opencl_unload(program);
    return status;
}

void ll_opencl_unload(struct lull_program *program)
{
    ll_cl.ReleaseProgram(program->handle);
    program->handle = NULL;
}

/* Each of these is a size_t or a cl_ulong. */
static uint64_t limit(const struct lull_kernel *kernel, cl_kernel_work_group_info name)
{
    uint64_t value = 0;
    ll_cl.GetKernelWorkGroupInfo(kernel->handle, kernel->device->handle, name, sizeof value, &value,
                                 NULL);
    return value;
}

int ll_opencl_kernel_create(struct lull_program *program, const char *symbol,
                            struct lull_kernel *kernel)
{
    cl_int result;
    kernel->handle = ll_cl.CreateKernel(program->handle, symbol, &result);
    if (!kernel->handle)
        return ll_opencl_check(result);
    kernel->info.max_group = limit(kernel, CL_KERNEL_WORK_GROUP_SIZE);
    kernel->info.shared_bytes = limit(kernel, CL_KERNEL_LOCAL_MEM_SIZE);
    kernel->info.private_bytes = limit(kernel, CL_KERNEL_PRIVATE_MEM_SIZE);
    return ll_opencl_check(ll_cl.GetKernelInfo(kernel->handle, CL_KERNEL_NUM_ARGS, sizeof(cl_uint),
                                               &kernel->argument_count, NULL));
}

void ll_opencl_kernel_destroy(struct lull_kernel *kernel)
{
    ll_cl.ReleaseKernel(kernel->handle);
}
