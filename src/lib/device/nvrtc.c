/* Compiling CUDA sources with NVRTC, which is opened at run time. */
#include "lib/device/nvrtc.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/library.h"
#include "lib/device/cuda_api.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_MAJOR = 11, MOST_ARCHS = 128 };

static struct {
    LL_NVRTC_CALLS(LL_CUDA_FIELD)
} nvrtc;
static bool loaded;

#define SYMBOL(field, symbol, ...) {#symbol, &nvrtc.field, false},
static const struct ll_symbol symbols[] = {LL_NVRTC_CALLS(SYMBOL)};

static bool load_major(int major)
{
    const char *toolkits[] = {"", secure_getenv("CUDA_HOME"), "/usr/local/cuda"};
    for (size_t i = 0; i < LL_COUNT(toolkits); i++) {
        if (!toolkits[i])
            continue;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%slibnvrtc.so.%d%s", toolkits[i], i ? "/lib64/" : "", major,
                 major == 11 ? ".2" : "");
        if (!ll_library_fill(path, symbols, LL_COUNT(symbols)))
            return true;
    }
    return false;
}

int ll_nvrtc_load(int driver_version)
{
    for (int major = driver_version / 1000; major >= OLDEST_MAJOR && !loaded; major--)
        loaded = load_major(major);
    int major = 0, minor = 0;
    if (loaded)
        nvrtc.version(&major, &minor);
    return major * 1000 + minor * 10;
}

/* The newest architecture that NVRTC knows and that is not newer than the device. */
static int known_arch(int arch)
{
    int archs[MOST_ARCHS], count = 0, best = 0;
    if (nvrtc.arch_count(&count) || count > MOST_ARCHS || nvrtc.archs(archs))
        return arch;
    for (int i = 0; i < count; i++)
        if (archs[i] <= arch && archs[i] > best)
            best = archs[i];
    return best ? best : arch;
}

static char *fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *),
                   size_t *size)
{
    char *data = get_size(program, size) || !*size ? NULL : calloc(*size + 1, 1);
    if (data && get(program, data)) {
        free(data);
        return NULL;
    }
    return data;
}

static bool names_arch(const char *option)
{
    return !strncmp(option, "-arch", strlen("-arch")) || strstr(option, "--gpu-architecture");
}

static int run_compiler(void *program, int arch, const struct ll_compilation *compilation)
{
    const char **options = calloc((size_t)compilation->option_count + 1, sizeof *options);
    if (!options)
        return ll_fail(ENOMEM, "no memory for the compiler's options");
    int count = 0, known = known_arch(arch);
    bool chosen = false;
    for (; count < compilation->option_count; count++)
        chosen |= names_arch(options[count] = compilation->options[count]);
    /* For a device newer than the compiler, the driver makes the machine code from PTX. */
    char target[32];
    snprintf(target, sizeof target, "-arch=%s_%d", known == arch ? "sm" : "compute", known);
    if (!chosen)
        options[count++] = target;
    int result = nvrtc.compile(program, count, options);
    free(options);
    size_t size;
    *compilation->log = fetch(program, nvrtc.log_size, nvrtc.log, &size);
    bool users_fault =
        result == LL_NVRTC_ERROR_COMPILATION || result == LL_NVRTC_ERROR_INVALID_OPTION;
    return result ? ll_fail(users_fault ? ENOEXEC : EIO, "NVRTC gave error %d", result) : 0;
}

static int collect(void *program, const char *entry, struct ll_binary *binary)
{
    const char *symbol;
    if (entry && !nvrtc.lowered_name(program, entry, &symbol))
        binary->symbol = strdup(symbol);
    binary->code = fetch(program, nvrtc.cubin_size, nvrtc.cubin, &binary->size);
    if (!binary->code)
        binary->code = fetch(program, nvrtc.ptx_size, nvrtc.ptx, &binary->size);
    return binary->code ? 0 : ll_fail(EIO, "NVRTC made no code");
}

int ll_nvrtc_compile(int arch, const struct ll_compilation *compilation, struct ll_binary *binary)
{
    if (!loaded)
        return ll_fail(ENODEV, "no libnvrtc.so that suits the driver was found; install the CUDA "
                               "toolkit, set CUDA_HOME, or use the card through OpenCL");
    void *program;
    if (nvrtc.create(&program, compilation->text, compilation->name, 0, NULL, NULL))
        return ll_fail(EIO, "NVRTC cannot start");
    if (compilation->entry)
        nvrtc.add_name(program, compilation->entry);
    int status = run_compiler(program, arch, compilation);
    if (!status)
        status = collect(program, compilation->entry, binary);
    nvrtc.destroy(&program);
    return status;
}
