/* Building programs, through the cache, and finding their kernels. */
#include "lib/device/backend.h"

#include "base/hash.h"
#include "base/sized.h"
#include "base/text.h"
#include "lib/device/kernel_cache.h"

#include <stdio.h>
#include <stdlib.h>

extern const char ll_portable_prelude[];

enum { MOST_OPTIONS = 512 };

/* A source as the compiler will get it. */
struct recipe {
    char *text, *key;
    const char *options[MOST_OPTIONS];
    int option_count;
};

static pthread_key_t log_key;
static pthread_once_t log_once = PTHREAD_ONCE_INIT;

static void make_log_key(void)
{
    pthread_key_create(&log_key, free);
}

const char *lull_compiler_log(void)
{
    pthread_once(&log_once, make_log_key);
    const char *log = pthread_getspecific(log_key);
    return log ? log : "";
}

static void keep_log(char *log)
{
    pthread_once(&log_once, make_log_key);
    free(pthread_getspecific(log_key));
    if (pthread_setspecific(log_key, log))
        free(log);
}

/* Defines go into the text: OpenCL has no portable way to quote a value in an option. */
static int write_text(FILE *out, const struct lull_device *device, const struct lull_source *source)
{
    if (source->language == LULL_PORTABLE)
        fprintf(out, "#define LULL_NVIDIA_ARCH %u\n%s", device->info.nvidia_arch,
                ll_portable_prelude);
    for (const char *const *define = source->defines; define && *define; define++) {
        int length = (int)strcspn(*define, "=");
        if (!length || strpbrk(*define, "\r\n"))
            return ll_fail(EINVAL, "a define is NAME or NAME=VALUE on one line, not '%.60s'",
                           *define);
        fprintf(out, "#define %.*s %s\n", length, *define,
                (*define)[length] ? *define + length + 1 : "1");
    }
    fprintf(out, LL_SOURCE_MARK "%s\n", source->text + ll_bom_length(source->text));
    return 0;
}

static int close_text(FILE *out, int status)
{
    return (!out || fclose(out)) && !status ? ll_fail(ENOMEM, "no memory for a source") : status;
}

static int write_recipe(const struct lull_device *device, const struct lull_source *source,
                        struct recipe *recipe)
{
    for (const char *const *option = source->options; option && *option; option++) {
        if (recipe->option_count == MOST_OPTIONS)
            return ll_fail(EINVAL, "a source may have %d options at most", MOST_OPTIONS);
        recipe->options[recipe->option_count++] = *option;
    }
    size_t size;
    FILE *out = open_memstream(&recipe->text, &size);
    int status = close_text(out, out ? write_text(out, device, source) : 0);
    if (status)
        return status;
    out = open_memstream(&recipe->key, &size);
    if (out) {
        fprintf(out, "%s\n%s\n%s\n%s\n", device->backend->name, device->info.name,
                device->info.driver, source->entry ? source->entry : "");
        for (int i = 0; i < recipe->option_count; i++)
            fprintf(out, "%s\n", recipe->options[i]);
        fputs(recipe->text, out);
    }
    return close_text(out, 0);
}

/* A file that the source includes could change unseen. */
static bool stands_alone(const struct recipe *recipe)
{
    for (const char *at = recipe->text; (at = strchr(at, '#'));) {
        at += 1 + strspn(at + 1, " \t");
        if (!strncmp(at, "include", strlen("include")))
            return false;
    }
    for (int i = 0; i < recipe->option_count; i++)
        if (strstr(recipe->options[i], "-include"))
            return false;
    return true;
}

static int first_error(int status, const char *name, const char *log)
{
    const char *line = log ? strcasestr(log, "error") : NULL;
    if (status != -ENOEXEC || !line)
        return ll_fail(-status, "cannot build %s: %s", name, lull_error());
    while (line > log && line[-1] != '\n')
        line--;
    return ll_fail(ENOEXEC, "%s does not compile: %.*s", name, (int)strcspn(line, "\n"), line);
}

static int compile(struct lull_program *program, const struct lull_source *source,
                   const struct recipe *recipe, struct ll_binary *binary)
{
    char *log = NULL;
    struct ll_compilation compilation = {
        .name = source->name ? source->name : "kernel",
        .text = recipe->text,
        .entry = source->entry,
        .options = recipe->options,
        .option_count = recipe->option_count,
        .log = &log,
    };
    int status = program->device->backend->compile(program, &compilation, binary);
    if (status)
        status = first_error(status, compilation.name, log);
    keep_log(log);
    return status;
}

static int build(struct lull_program *program, const struct lull_source *source,
                 const struct recipe *recipe)
{
    struct ll_binary binary = {0};
    bool cacheable = stands_alone(recipe);
    int status = 0;
    program->identity = ll_hash_text(0, recipe->key);
    if (!cacheable || !ll_kernel_cache_get(recipe->key, &binary) ||
        program->device->backend->load(program, &binary)) {
        free(binary.code);
        free(binary.symbol);
        binary = (struct ll_binary){0};
        status = compile(program, source, recipe, &binary);
        if (!status && cacheable && binary.code)
            ll_kernel_cache_put(recipe->key, &binary);
    }
    free(binary.code);
    program->symbol = binary.symbol;
    program->entry = source->entry ? strdup(source->entry) : NULL;
    return status;
}

int lull_program_build(struct lull_device *device, const struct lull_source *given,
                       struct lull_program **program)
{
    *program = NULL;
    keep_log(NULL);
    struct lull_source source;
    int status = ll_sized_read(&source, sizeof source, given, "lull_source");
    if (status)
        return status;
    if (!source.text || source.language > LULL_NATIVE)
        return ll_fail(EINVAL, "a source needs its text and a known language");
    struct lull_program *made = calloc(1, sizeof *made);
    if (!made)
        return ll_fail(ENOMEM, "no memory for a program");
    made->device = device;
    struct recipe recipe = {0};
    if ((status = write_recipe(device, &source, &recipe)) ||
        (status = build(made, &source, &recipe)))
        lull_program_destroy(made);
    else
        *program = made;
    free(recipe.text);
    free(recipe.key);
    return status;
}

static void destroy_kernel(struct lull_kernel *kernel)
{
    if (kernel->handle && kernel->device->backend->kernel_destroy)
        kernel->device->backend->kernel_destroy(kernel);
    free(kernel);
}

void lull_program_destroy(struct lull_program *program)
{
    if (!program)
        return;
    for (struct lull_kernel *kernel; (kernel = program->kernels);) {
        program->kernels = kernel->next;
        destroy_kernel(kernel);
    }
    if (program->handle)
        program->device->backend->unload(program);
    free(program->entry);
    free(program->symbol);
    free(program);
}

int lull_program_kernel(struct lull_program *program, const char *name, struct lull_kernel **kernel)
{
    for (*kernel = program->kernels; *kernel; *kernel = (*kernel)->next)
        if (!strcmp((*kernel)->name, name))
            return 0;
    struct lull_kernel *made = calloc(1, sizeof *made + strlen(name) + 1);
    if (!made)
        return ll_fail(ENOMEM, "no memory for a kernel");
    memcpy(made->name, name, strlen(name) + 1);
    made->device = program->device;
    made->info.identity = ll_hash_text(program->identity, name);
    bool renamed = program->symbol && program->entry && !strcmp(name, program->entry);
    int status =
        program->device->backend->kernel_create(program, renamed ? program->symbol : name, made);
    if (status) {
        destroy_kernel(made);
        return status == -ENOENT ? ll_fail(ENOENT, "the source has no kernel '%.100s'", name)
                                 : status;
    }
    made->next = program->kernels;
    program->kernels = *kernel = made;
    return 0;
}

int lull_program_write(struct lull_stream *stream, struct lull_program *program, const char *name,
                       const void *from, size_t bytes)
{
    struct lull_buffer variable = {.device = program->device};
    if (!program->device->backend->variable)
        return ll_fail(ENOTSUP, "only CUDA programs have variables to write");
    int status = program->device->backend->variable(program, name, &variable);
    if (!status)
        status = lull_buffer_write(stream, &variable, 0, from, bytes);
    return status ? ll_fail(-status, "cannot write '%.100s': %s", name, lull_error()) : 0;
}

int lull_kernel_describe(const struct lull_kernel *kernel, struct lull_kernel_info *info)
{
    return ll_sized_write(info, &kernel->info, sizeof kernel->info, "lull_kernel_info");
}
