/* Reading a spec's KernelSpecification, and working out the launch at a point. */
#include "cmd/tune/spec/kernel.h"

#include "base/error.h"
#include "base/hash.h"
#include "cmd/tune/spec/textfile.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum { LARGEST_SOURCE = 64 << 20 };
static const char *const axis_names[] = {"X", "Y", "Z"};
static const char *const divisor_names[] = {"GridDivX", "GridDivY", "GridDivZ"};

static const struct expression *optional(const struct spec *spec, struct field field)
{
    return field.json ? field_expression(field, spec->names, spec->problem.width + 1) : NULL;
}

/* Kernel Tuner's way: ProblemSize over the GridDiv lists, or over the group, counts groups. */
static void read_division(const struct spec *spec, struct axis *axis, int i)
{
    struct field size = field_member(spec->kernel, "ProblemSize");
    struct field divisors = field_member(spec->kernel, divisor_names[i]);
    if (!size.json)
        field_fail(size, "is missing; give it or GlobalSize, and give it with GridDiv");
    if (json_is_array(size.json) || !i)
        axis->global =
            optional(spec, json_is_array(size.json) ? field_item(size, (size_t)i) : size);
    /* Published files divide axes that their problem lacks, by parameters that they lack too. */
    if (!axis->global)
        return;
    if (field_count(divisors) > MOST_DIVISORS)
        field_fail(divisors, "has more than %d items", MOST_DIVISORS);
    for (size_t k = 0; !spec->reading.status && k < field_count(divisors); k++)
        axis->divisors[axis->divisor_count++] = optional(spec, field_item(divisors, k));
    if (!axis->divisor_count)
        axis->divisors[axis->divisor_count++] = axis->local;
}

static void read_shape(const struct spec *spec, struct kernel *kernel)
{
    struct field local = field_member(spec->kernel, "LocalSize");
    struct field global = field_member(spec->kernel, "GlobalSize");
    struct field type = field_member(spec->kernel, "GlobalSizeType");
    bool divided = !global.json;
    for (int i = 0; i < 3; i++)
        divided |= field_count(field_member(spec->kernel, divisor_names[i])) > 0;
    for (int i = 0; i < 3; i++) {
        struct axis *axis = &kernel->axes[i];
        axis->local = optional(spec, field_member(local, axis_names[i]));
        if (divided)
            read_division(spec, axis, i);
        else
            axis->global = optional(spec, field_member(global, axis_names[i]));
    }
    if (!kernel->axes[0].local || !kernel->axes[0].global)
        field_fail(field_member(kernel->axes[0].local ? global : local, "X"), "is missing");
    kernel->counts_groups =
        divided ||
        (type.json ? field_choice(type, (const char *[]){"OpenCL", "CUDA", "Vulkan", NULL}) > 0
                   : spec->language == LANGUAGE_CUDA);
    kernel->shared_bytes = optional(spec, field_member(spec->kernel, "SharedMemory"));
}

/* Headers beside the source are found, as they are by a compiler that is given a file. */
static void read_options(struct spec *spec, struct kernel *kernel)
{
    struct field list = field_member(spec->kernel, "CompilerOptions");
    size_t count = field_count(list);
    kernel->options = arena_take(&spec->problem.arena, count + 2, sizeof *kernel->options);
    memcpy(kernel->options, field_texts(list), count * sizeof *kernel->options);
    char folder[PATH_MAX];
    if (strstr(kernel->source, "include") && realpath(kernel->path, folder)) {
        strrchr(folder, '/')[1] = '\0';
        if (spec->language == LANGUAGE_CUDA || !strchr(folder, ' '))
            kernel->options[count] = arena_format(&spec->problem.arena, "-I%s", folder);
    }
}

int kernel_read(struct spec *spec, struct kernel *kernel)
{
    field_check_spelling(
        spec->kernel, (const char *[]){"KernelName", "KernelFile", "CompilerOptions", "GlobalSize",
                                       "GlobalSizeType", "LocalSize", "ProblemSize", "GridDivX",
                                       "GridDivY", "GridDivZ", "SharedMemory", "Arguments",
                                       "ReferenceArguments", "Device", NULL});
    struct field file = field_member(spec->kernel, "KernelFile");
    struct field number = field_member(field_member(spec->kernel, "Device"), "DeviceId");
    kernel->spec = spec;
    kernel->name = field_text(field_member(spec->kernel, "KernelName"));
    kernel->device = arena_format(&spec->problem.arena, "%s:%d",
                                  spec->language == LANGUAGE_CUDA ? "cuda" : "opencl",
                                  number.json ? (int)field_number(number, 0, 1023) : 0);
    kernel->path = spec_file(spec, file);
    if (!spec->reading.status && textfile_read(kernel->path, LARGEST_SOURCE, &kernel->source))
        field_fail(file, "%s", lull_error());
    if (spec->reading.status)
        return spec->reading.status;
    spec->identity = ll_hash_text(spec->identity, kernel->source);
    read_options(spec, kernel);
    read_shape(spec, kernel);
    arguments_read(spec, &kernel->arguments);
    return spec->reading.status;
}

void kernel_free(struct kernel *kernel)
{
    arguments_free(&kernel->arguments);
    free(kernel->source);
}

/* Kernel Tuner defines the launch's sizes for every kernel. A parameter or a compiler option of
 * the same name comes first. */
static const char *size_macros(const struct lull_launch *launch, struct arena *arena)
{
    const char *text = "";
    for (int i = 0; i < 3; i++) {
        char axis = "xyz"[i];
        uint64_t groups = (launch->items[i] + launch->group[i] - 1) / launch->group[i];
        text = arena_format(arena,
                            "%s#ifndef block_size_%c\n#define block_size_%c %" PRIu32 "\n#endif\n"
                            "#ifndef grid_size_%c\n#define grid_size_%c %" PRIu64 "\n#endif\n",
                            text, axis, axis, launch->group[i], axis, axis, groups);
    }
    return text;
}

/* Kernels written for Kernel Tuner test its macro, and put parameters whose names hold
 * "loop_unroll_factor" in `#pragma unroll`, where CUDA wants a constant and not a macro. */
struct lull_source kernel_source(const struct kernel *kernel, const double *point,
                                 const struct lull_launch *launch, struct arena *arena)
{
    const struct problem *problem = &kernel->spec->problem;
    const char **defines = arena_take(arena, problem->width + 2, sizeof *defines), **next = defines;
    const char *constants = "";
    bool cuda = kernel->spec->language == LANGUAGE_CUDA;
    *next++ = "kernel_tuner=1";
    for (size_t i = 0; i < problem->width; i++) {
        const struct parameter *parameter = &problem->parameters[i];
        const char *value = parameter_text(parameter, point[i], arena);
        if (cuda && strstr(parameter->name, "loop_unroll_factor"))
            constants =
                arena_format(arena, "%sconstexpr int %s = %s; ", constants, parameter->name, value);
        else
            *next++ = arena_format(arena, "%s=%s", parameter->name, value);
    }
    return (struct lull_source){
        .size = sizeof(struct lull_source),
        .name = basename(kernel->path),
        .text = arena_format(arena, "%s%s\n#line 1\n%s", size_macros(launch, arena), constants,
                             kernel->source),
        .language = LULL_NATIVE,
        .defines = defines,
        .options = kernel->options,
        .entry = cuda ? kernel->name : NULL,
    };
}

/* Multiplies `product` by the expression's value, which must be from `low` to 2^53. */
static int multiply(const struct expression *expression, struct value *slots, const char *field,
                    double low, double *product)
{
    struct arena arena = {0};
    struct value value = value_integer(1);
    int status = expression ? expression_evaluate(expression, slots, &arena, &value) : 0;
    arena_free(&arena);
    if (status)
        return ll_fail(EINVAL, "%s: %s", field, lull_error());
    if (!value_is_number(value) || value_number(value) < low || value_number(value) > 0x1p53)
        return ll_fail(EINVAL, "%s is not a number from %g to 2^53", field, low);
    *product *= value_number(value);
    return 0;
}

int kernel_shape(const struct kernel *kernel, const double *point, struct lull_launch *launch)
{
    struct value slots[EXPRESSION_SLOTS];
    spec_bind(kernel->spec, point, slots);
    for (int i = 0; i < 3; i++) {
        const struct axis *axis = &kernel->axes[i];
        double local = 1, global = 1, divisor = 1;
        int status = multiply(axis->local, slots, "LocalSize", 1, &local);
        status = status ? status : multiply(axis->global, slots, "GlobalSize", 0, &global);
        for (size_t k = 0; !status && k < axis->divisor_count; k++)
            status = multiply(axis->divisors[k], slots, divisor_names[i], 1, &divisor);
        if (status)
            return status;
        double items = ceil(global / divisor) * (kernel->counts_groups ? local : 1);
        if (local != floor(local) || local > UINT32_MAX || items < 1 || items > 0x1p53)
            return ll_fail(EINVAL, "cannot launch %g items in groups of %g", items, local);
        launch->group[i] = (uint32_t)local;
        launch->items[i] = (uint64_t)items;
    }
    double shared = kernel->shared_bytes != NULL;
    int status = multiply(kernel->shared_bytes, slots, "SharedMemory", 0, &shared);
    launch->shared_bytes = (uint32_t)fmin(shared, UINT32_MAX);
    return status;
}
