/* Arrays of T1's element types. Hosts and devices are little-endian. */
#include "cmd/tune/spec/elements.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

bool element_type_named(const char *name, struct element_type *type)
{
    static const struct {
        const char *name;
        struct element_type type;
    } types[] = {
        {"bool", {ELEMENT_BOOL, 1, 1}},       {"int8", {ELEMENT_SIGNED, 1, 1}},
        {"uint8", {ELEMENT_UNSIGNED, 1, 1}},  {"int16", {ELEMENT_SIGNED, 2, 1}},
        {"uint16", {ELEMENT_UNSIGNED, 2, 1}}, {"int32", {ELEMENT_SIGNED, 4, 1}},
        {"uint32", {ELEMENT_UNSIGNED, 4, 1}}, {"int64", {ELEMENT_SIGNED, 8, 1}},
        {"uint64", {ELEMENT_UNSIGNED, 8, 1}}, {"int", {ELEMENT_SIGNED, 4, 1}},
        {"uint", {ELEMENT_UNSIGNED, 4, 1}},   {"half", {ELEMENT_REAL, 2, 1}},
        {"float", {ELEMENT_REAL, 4, 1}},      {"double", {ELEMENT_REAL, 8, 1}},
    };
    for (size_t i = 0; i < LL_COUNT(types); i++) {
        size_t length = strlen(types[i].name);
        int64_t lanes;
        *type = types[i].type;
        if (strncasecmp(name, types[i].name, length) != 0)
            continue;
        if (!name[length])
            return true;
        if (type->kind == ELEMENT_REAL && ll_parse_integer(name + length, 2, 16, &lanes) &&
            !(lanes & (lanes - 1))) {
            type->lanes = (size_t)lanes;
            return true;
        }
    }
    return false;
}

/* IEEE 754 binary16 has 10 bits of fraction, and exponents from -14. A rounding that carries out of
 * the fraction lands in the exponent, as it should. */
static uint16_t to_half(double number)
{
    int exponent = fabs(number) < 0x1p-14 ? -14 : ilogb(number);
    int bits = ((exponent + 14) << 10) + (int)rint(ldexp(fabs(number), 10 - exponent));
    return (uint16_t)(bits | (signbit(number) ? 0x8000 : 0));
}

static double from_half(uint16_t half)
{
    int exponent = half >> 10 & 31, fraction = half & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(fraction + 1024, exponent - 25)
                                 : ldexp(fraction, -24);
    return half >> 15 ? -size : size;
}

union element {
    int64_t integer;
    uint16_t half;
    float single;
    double real;
};

static bool encode_integer(struct element_type type, struct value value, int64_t *integer)
{
    double number = value_number(value);
    if (value.type == VALUE_REAL && (number != floor(number) || fabs(number) >= 0x1p63))
        return false;
    *integer = value.type == VALUE_INTEGER ? value.integer : (int64_t)number;
    int bits = type.kind == ELEMENT_BOOL ? 1 : 8 * (int)type.bytes - (type.kind == ELEMENT_SIGNED);
    int64_t beyond = *integer >> (bits < 63 ? bits : 63);
    return !beyond || (beyond == -1 && type.kind == ELEMENT_SIGNED);
}

bool element_store(struct element_type type, void *array, size_t index, struct value value)
{
    union element element = {0};
    double number = value_number(value);
    bool fits = value_is_number(value);
    if (type.kind != ELEMENT_REAL)
        fits = fits && encode_integer(type, value, &element.integer);
    else if (type.bytes == 2 && (fits = fits && fabs(number) <= 65504))
        element.half = to_half(number);
    else if (type.bytes == 4 && (fits = fits && isfinite((float)number)))
        element.single = (float)number;
    else
        element.real = number;
    /* With its size known, the usual copy is one instruction and no call. */
    if (type.bytes == sizeof element.single)
        memcpy((char *)array + index * type.bytes, &element, sizeof element.single);
    else
        memcpy((char *)array + index * type.bytes, &element, type.bytes);
    return fits;
}

static double load(struct element_type type, const void *array, size_t index)
{
    union element element = {0};
    memcpy(&element, (const char *)array + index * type.bytes, type.bytes);
    if (type.kind == ELEMENT_REAL)
        return type.bytes == 2   ? from_half(element.half)
               : type.bytes == 4 ? element.single
                                 : element.real;
    double number = (double)(uint64_t)element.integer, range = ldexp(1, 8 * (int)type.bytes);
    if (type.kind != ELEMENT_SIGNED)
        return number;
    return type.bytes == 8 ? (double)element.integer : number < range / 2 ? number : number - range;
}

static double mean_size(struct element_type type, const void *array, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double number = load(type, array, i);
        sum += isfinite(number) ? fabs(number) : 0;
    }
    return sum / (double)count;
}

int elements_compare(struct element_type type, const void *found, const void *expected,
                     size_t count, enum validation validation, double threshold)
{
    if (!memcmp(found, expected, count * type.bytes))
        return 0;
    double scale = validation == VALIDATE_SCALED ? mean_size(type, expected, count) : 0, sum = 0;
    for (size_t i = 0, at = 0; i < count; i++, at += type.bytes) {
        if (!memcmp((const char *)found + at, (const char *)expected + at, type.bytes))
            continue;
        double ours = load(type, found, i), right = load(type, expected, i);
        if (isnan(ours) && isnan(right))
            continue;
        sum = (validation == VALIDATE_SUM ? sum : 0) + fabs(ours - right);
        double room = threshold * (validation >= VALIDATE_RELATIVE ? fabs(right) + scale : 1);
        if (type.kind != ELEMENT_REAL || !isfinite(sum) || sum > room)
            return ll_fail(EINVAL, "[%zu] is %.10g, not %.10g", i, ours, right);
    }
    return 0;
}
