/* Mutates JSON a value at a time. Most changes of bytes would only test Jansson's syntax errors. */
#include "base/clock.h"
#include "support.h"

#include <jansson.h>

/* Absent where the corpus is only replayed. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room) __attribute__((weak));

static json_t *odd_value(unsigned *seed)
{
    static const char *const texts[] = {
        "null",
        "true",
        "0",
        "-1",
        "0.5",
        "1e308",
        "-1e-320",
        "65536",
        "4294967296",
        "\"\"",
        "9223372036854775807",
        "[]",
        "[[]]",
        "[null]",
        "{}",
        "\"[]\"",
        "\"-2**63\"",
        "\"'a'\"",
    };
    return json_loads(texts[rand_r(seed) % LL_COUNT(texts)], JSON_DECODE_ANY, NULL);
}

static json_t *changed_text(const json_t *string)
{
    char text[256];
    size_t size = ll_min((int64_t)json_string_length(string), sizeof text);
    memcpy(text, json_string_value(string), size);
    return json_stringn(text, LLVMFuzzerMutate((uint8_t *)text, size, sizeof text));
}

/* Returns a reference to what takes the value's place; NULL removes it. */
static json_t *mutate(json_t *value, unsigned *seed)
{
    size_t count = json_array_size(value) + json_object_size(value);
    if (!count || rand_r(seed) % 10 == 0)
        return json_is_string(value) && rand_r(seed) % 4 ? changed_text(value)
               : rand_r(seed) % 4                        ? odd_value(seed)
                                                         : NULL;
    size_t chosen = (size_t)rand_r(seed) % count;
    if (json_is_object(value)) {
        void *member = json_object_iter(value);
        while (chosen--)
            member = json_object_iter_next(value, member);
        if (json_object_iter_set_new(value, member, mutate(json_object_iter_value(member), seed)))
            json_object_del(value, json_object_iter_key(member));
    } else if (rand_r(seed) % 8 == 0) {
        json_array_append_new(value, json_deep_copy(json_array_get(value, chosen)));
    } else if (json_array_set_new(value, chosen, mutate(json_array_get(value, chosen), seed))) {
        json_array_remove(value, chosen);
    }
    return json_incref(value);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    json_t *root = rand_r(&seed) % 4 ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    json_t *changed = root ? mutate(root, &seed) : NULL;
    size_t needed = json_dumpb(changed, NULL, 0, JSON_COMPACT);
    size = needed && needed <= room ? json_dumpb(changed, (char *)data, room, JSON_COMPACT)
                                    : LLVMFuzzerMutate(data, size, room);
    json_decref(changed);
    json_decref(root);
    return size;
}
