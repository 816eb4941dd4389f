/* Reading a spec's Arguments and ReferenceArguments. */
#include "cmd/tune/spec/arguments.h"

#include "base/hash.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>

enum { FILL_CONSTANT, FILL_RANDOM, FILL_GENERATOR, FILL_FILE };
static const char *const fill_names[] = {"Constant", "Random", "Generator", "BinaryRaw", NULL};

static void fill_constant(struct spec *spec, struct field field, const struct argument *argument,
                          char *data)
{
    if (!element_store(argument->type, data, 0, spec_constant(spec, field)))
        field_fail(field, "is not a number that the argument's type can hold");
    for (size_t done = argument->type.bytes; done < argument->bytes; done *= 2)
        memcpy(data + done, data, done < argument->bytes - done ? done : argument->bytes - done);
}

/* Even from 0 to FillValue: reals under it, integers up to it. */
static void fill_random(struct field field, const struct argument *argument, void *data)
{
    struct field top = field_member(field, "FillValue"), seed = field_member(field, "RandomSeed");
    double limit = top.json ? field_number(top, -DBL_MAX, DBL_MAX) : 0;
    uint64_t state = seed.json ? (uint64_t)(int64_t)field_number(seed, -1e18, 1e18)
                               : ll_hash_text(0, field.path);
    limit = limit != 0 ? limit : 1;
    state = ll_hash(state, 1);
    for (size_t i = 0; !field.reading->status && i < argument->count; i++) {
        double unit = (double)(ll_hash(ll_hash(state, i), state) >> 11) * 0x1p-53;
        double number = argument->type.kind == ELEMENT_REAL
                            ? unit * limit
                            : trunc(unit * (limit + copysign(1, limit)));
        if (!element_store(argument->type, data, i, value_real(number)))
            field_fail(top, "is more than the argument's type can hold");
    }
}

/* Returns how many elements it filled, from the start. */
static size_t fill_by_columns(const struct expression *expression, size_t index_slot,
                              const struct argument *argument, void *data)
{
    int64_t column[EXPRESSION_COLUMN];
    for (size_t i = 0; i < argument->count; i++) {
        size_t row = i % EXPRESSION_COLUMN;
        if ((!row && !expression_evaluate_column(expression, index_slot, (int64_t)i, column)) ||
            !element_store(argument->type, data, i, value_integer(column[row])))
            return i;
    }
    return argument->count;
}

static void fill_generated(struct spec *spec, struct field field, const struct argument *argument,
                           void *data)
{
    size_t index_slot = spec->problem.width + 1;
    const struct expression *expression = field_expression(field, spec->names, index_slot + 1);
    struct value slots[EXPRESSION_SLOTS], value;
    memcpy(slots, spec->all_values, sizeof slots);
    size_t i = spec->reading.status ? 0 : fill_by_columns(expression, index_slot, argument, data);
    for (; !spec->reading.status && i < argument->count; i++) {
        struct arena arena = {0};
        slots[index_slot] = value_integer((int64_t)i);
        if (expression_evaluate(expression, slots, &arena, &value))
            field_fail(field, "%s at i=%zu", lull_error(), i);
        else if (!element_store(argument->type, data, i, value))
            field_fail(field, "at i=%zu, the argument's type cannot hold the result", i);
        arena_free(&arena);
    }
}

static void fill_from_file(struct spec *spec, struct field field, size_t bytes, char *data)
{
    const char *path = spec_file(spec, field);
    FILE *file = fopen(path, "rbe");
    if (!file || fread(data, 1, bytes, file) != bytes || fgetc(file) != EOF)
        field_fail(field, "'%.200s' must be a readable file of exactly %zu bytes", path, bytes);
    if (file)
        fclose(file);
    for (size_t i = 0; i < bytes; i += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, data + i, bytes - i < sizeof word ? bytes - i : sizeof word);
        spec->identity = ll_hash(spec->identity, word);
    }
}

static void fill(struct spec *spec, struct field field, const struct argument *argument, void *data)
{
    struct field how = field_member(field, "FillType"), value = field_member(field, "FillValue");
    int type = how.json ? field_choice(how, fill_names) : FILL_CONSTANT;
    if (spec->reading.status)
        return;
    if (type == FILL_RANDOM)
        fill_random(field, argument, data);
    else if (type == FILL_GENERATOR)
        fill_generated(spec, field_member(field, "DataSource"), argument, data);
    else if (type == FILL_FILE)
        fill_from_file(spec, field_member(field, "DataSource"), argument->bytes, data);
    else if (value.json || argument->memory == MEMORY_SCALAR)
        fill_constant(spec, value, argument, data);
}

/* Cleared memory, which a child process can write if it is MAP_SHARED. */
static void *map(struct field field, size_t bytes, int sharing)
{
    void *data = field.reading->status
                     ? MAP_FAILED
                     : mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        field_fail(field, "the host has no room for %zu bytes", bytes);
    return data == MAP_FAILED ? NULL : data;
}

/* `room` is what the host has left. An argument may need it thrice: given, expected and found. */
static void read_size(struct spec *spec, struct field field, struct argument *argument,
                      uint64_t *room)
{
    struct field type = field_member(field, "Type"), size = field_member(field, "Size");
    if (!strcasecmp(field_text(type), "custom"))
        argument->type = (struct element_type){
            ELEMENT_UNSIGNED, 1, (size_t)field_number(field_member(field, "TypeSize"), 1, 1 << 20)};
    else if (!element_type_named(field_text(type), &argument->type))
        field_fail(type, "'%.40s' is not a type such as int32, uint8, float or double2",
                   field_text(type));
    bool single =
        argument->memory == MEMORY_SCALAR || (argument->memory == MEMORY_SYMBOL && !size.json);
    struct value count = single ? value_integer(1) : spec_constant(spec, size);
    if (!value_is_number(count) || value_number(count) < 1)
        field_fail(size, "must be a number above 0; write max(NAME) for a tuned parameter");
    double numbers = floor(value_number(count)) * (double)argument->type.lanes;
    double needed = numbers * (double)argument->type.bytes * (argument->is_output ? 3 : 1);
    if (needed > (double)*room)
        field_fail(size, "needs %.3g GiB on the host, which has %.3g free", needed * 0x1p-30,
                   (double)*room * 0x1p-30);
    if (spec->reading.status)
        return;
    *room -= (uint64_t)needed;
    argument->count = (size_t)numbers;
    argument->bytes = argument->count * argument->type.bytes;
}

static void read_argument(struct spec *spec, struct field field, struct argument *argument,
                          uint64_t *room)
{
    enum { READ_WRITE, READ_ONLY, WRITE_ONLY };
    field_check_spelling(field,
                         (const char *[]){"Name", "Type", "Size", "TypeSize", "FillType",
                                          "FillValue", "DataSource", "RandomSeed", "AccessType",
                                          "MemoryType", "MemType", "Output", NULL});
    struct field name = field_member(field, "Name"), access = field_member(field, "AccessType");
    struct field memory = field_member(field, "MemoryType"), output = field_member(field, "Output");
    struct field place = field_member(field, "MemType");
    int use =
        access.json
            ? field_choice(access, (const char *[]){"ReadWrite", "ReadOnly", "WriteOnly", NULL})
            : READ_WRITE;
    argument->name = name.json ? field_text(name) : field.path;
    argument->memory =
        field_choice(memory, (const char *[]){"Scalar", "Vector", "Local", "Symbol", NULL});
    argument->is_symbol = spec->language == LANGUAGE_CUDA &&
                          (argument->memory == MEMORY_SYMBOL ||
                           (place.json && !strcasecmp(field_text(place), "Constant")));
    argument->is_read = use != WRITE_ONLY;
    argument->is_output =
        argument->memory == MEMORY_VECTOR &&
        (output.json ? json_is_true(output.json) || json_number_value(output.json) != 0
                     : use != READ_ONLY);
    if (argument->memory == MEMORY_SYMBOL && spec->language != LANGUAGE_CUDA)
        field_fail(memory, "only CUDA has symbols");
    read_size(spec, field, argument, room);
    argument->data = map(field, argument->bytes, MAP_PRIVATE);
    fill(spec, field, argument, argument->data);
}

/* Other tilings add in another order, so the last few bits differ. */
static void expect(struct field field, struct argument *argument)
{
    argument->expected = map(field, argument->bytes, MAP_SHARED);
    argument->validation = VALIDATE_SCALED;
    argument->threshold = argument->type.bytes == 2   ? 1e-2
                          : argument->type.bytes == 4 ? 1e-4
                                                      : 1e-9;
}

static void read_reference(struct spec *spec, struct field field, struct arguments *arguments)
{
    static const char *const methods[] = {"AbsoluteDifference", "SideBySideComparison",
                                          "SideBySideRelativeComparison", NULL};
    field_check_spelling(field,
                         (const char *[]){"TargetName", "FillType", "FillValue", "DataSource",
                                          "ValidationMethod", "ValidationThreshold", NULL});
    struct field target = field_member(field, "TargetName");
    struct field method = field_member(field, "ValidationMethod");
    struct field threshold = field_member(field, "ValidationThreshold");
    struct argument *argument = arguments->items, *end = argument + arguments->count;
    while (argument < end && strcmp(argument->name, field_text(target)) != 0)
        argument++;
    if (argument == end || argument->memory != MEMORY_VECTOR || argument->expected) {
        field_fail(target, "must name a Vector argument that has no other reference");
        return;
    }
    expect(field, argument);
    if (method.json || threshold.json)
        argument->validation = method.json ? field_choice(method, methods) : VALIDATE_EACH;
    if (threshold.json)
        argument->threshold = field_number(threshold, 0, DBL_MAX);
    field_choice(field_member(field, "FillType"), fill_names);
    fill(spec, field, argument, argument->expected);
}

void arguments_read(struct spec *spec, struct arguments *arguments)
{
    struct field list = field_member(spec->kernel, "Arguments");
    struct field references = field_member(spec->kernel, "ReferenceArguments");
    uint64_t room;
    if (lull_device_free_bytes(NULL, &room))
        room = INT64_MAX;
    if (field_count(list) > LULL_MAX_ARGUMENTS)
        field_fail(list, "a kernel has at most %d arguments", LULL_MAX_ARGUMENTS);
    for (size_t i = 0; !spec->reading.status && i < field_count(list); i++)
        read_argument(spec, field_item(list, i), &arguments->items[arguments->count++], &room);
    for (size_t i = 0; !spec->reading.status && i < field_count(references); i++)
        read_reference(spec, field_item(references, i), arguments);
    arguments->has_reference = field_count(references);
    for (size_t i = 0; i < arguments->count; i++) {
        if (!arguments->has_reference && arguments->items[i].is_output)
            expect(list, &arguments->items[i]);
        arguments->has_output |= arguments->items[i].expected != NULL;
    }
}

void arguments_free(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++) {
        struct argument *argument = &arguments->items[i];
        if (argument->data)
            munmap(argument->data, argument->bytes);
        if (argument->expected)
            munmap(argument->expected, argument->bytes);
    }
}
