/* Proving from its machine code that a polling loop does nothing else: see idle_proof.h. */
#include "hook/waiting/idle_proof.h"

#if defined(__x86_64__)

#include "base/hash.h"

#include <string.h>

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R12 = 12, REGISTERS = 16 };
enum { MOST_INSTRUCTIONS = 48, MOST_STORES = 4, LARGEST_FRAME = 1 << 16 };

/* A number; or with a `base`, that far from some unknown value which the base names. */
struct term {
    uint64_t base;
    int64_t offset;
};

/* An int in memory is taken for 0, and a branch on it holds only if it is the poll's flag. */
struct value {
    struct term is, read_from;
    bool assumed;
};

struct machine {
    const struct hook_miss *miss;
    const uint8_t *next;
    uint8_t rex;
    struct value reg[REGISTERS];
    bool compared;
    int32_t left, right;
    bool has_flag;
    struct term flag; /* what has been taken for it */
    int stores;
    struct store {
        struct term at;
        int64_t number;
    } store[MOST_STORES];
};

/* What a ModRM byte names: a register, and either another or an address. */
struct operands {
    int reg, rm; /* rm is -1 for memory */
    struct term at;
};

static struct value number(int64_t offset)
{
    return (struct value){.is = {0, offset}};
}

static struct value unknown(uint64_t name)
{
    return (struct value){.is = {ll_hash(0, name) | 1, 0}};
}

static bool same(struct term a, struct term b)
{
    return a.base == b.base && a.offset == b.offset;
}

static bool wide(const struct machine *m)
{
    return m->rex & 8;
}

static int32_t immediate(struct machine *m, int bytes)
{
    int32_t value = m->next[0] < 0x80 ? m->next[0] : m->next[0] - 0x100;
    if (bytes == 4)
        memcpy(&value, m->next, sizeof value);
    m->next += bytes;
    return value;
}

/* `tail` bytes of the instruction follow the operands. */
static struct operands read_operands(struct machine *m, int tail)
{
    int modrm = *m->next++, mode = modrm >> 6, rm = modrm & 7, high = (m->rex & 1) << 3;
    struct operands o = {.reg = (modrm >> 3 & 7) | (m->rex & 4) << 1, .rm = rm | high};
    if (mode == 3)
        return o;
    int sib = rm == RSP ? *m->next++ : RSP << 3 | rm, base = (sib & 7) | high;
    bool indexed = (sib >> 3 & 7) != RSP || m->rex & 2, baseless = !mode && (sib & 7) == RBP;
    int64_t shift = mode == 1 ? immediate(m, 1) : mode || baseless ? immediate(m, 4) : 0;
    if (indexed || (!baseless && m->reg[base].assumed))
        o.at = unknown((uintptr_t)m->next).is;
    else if (!baseless)
        o.at = m->reg[base].is;
    else if (rm == RBP)
        o.at.offset = (int64_t)(m->next + tail);
    o.at.offset += shift;
    o.rm = -1;
    return o;
}

static struct value fetch(const struct machine *m, struct operands o)
{
    if (o.rm >= 0)
        return m->reg[o.rm];
    if (wide(m))
        return unknown(ll_hash(o.at.base, (uint64_t)o.at.offset));
    for (int i = m->stores; i--;)
        if (same(m->store[i].at, o.at))
            return number(m->store[i].number);
    return (struct value){.read_from = o.at, .assumed = true};
}

/* Storing the same number in a local variable again and again is no work. */
static bool put(struct machine *m, struct operands o, struct value value)
{
    if (o.rm >= 0) {
        m->reg[o.rm] = value;
        return true;
    }
    bool local = o.at.base ? o.at.base == unknown(RBP).is.base
                           : (uint64_t)o.at.offset - (uintptr_t)m->miss->stack < LARGEST_FRAME;
    if (!local || value.is.base || value.assumed || m->stores == MOST_STORES)
        return false;
    m->store[m->stores++] = (struct store){o.at, value.is.offset};
    return true;
}

/* Whether the value is known, given that what it was read from is the flag. */
static bool rely_on(struct machine *m, struct value value)
{
    if (value.assumed && m->has_flag && !same(m->flag, value.read_from))
        return false;
    if (value.assumed) {
        m->has_flag = true;
        m->flag = value.read_from;
    }
    return !value.is.base && value.is.offset == (int32_t)value.is.offset;
}

static bool compare(struct machine *m, struct value left, struct value right)
{
    m->left = (int32_t)left.is.offset;
    m->right = (int32_t)right.is.offset;
    return m->compared = rely_on(m, left) && rely_on(m, right);
}

/* `to` gets the result, unless it is negative. */
static bool combine(struct machine *m, char sign, struct value a, struct value b, int to)
{
    int64_t x = a.is.offset, y = b.is.offset;
    struct value result = number(sign == '&' ? x & y : sign == '|' ? x | y : x ^ y);
    if (to >= 0)
        m->reg[to] = result;
    return compare(m, a, b) && compare(m, result, number(0));
}

/* 1 or 0, or -1 if that is not known. */
static int holds(const struct machine *m, int condition)
{
    uint32_t left = (uint32_t)m->left, right = (uint32_t)m->right;
    const int outcomes[8] = {
        -1, left < right,       left == right,      left <= right, (int32_t)(left - right) < 0,
        -1, m->left < m->right, m->left <= m->right};
    int outcome = m->compared ? outcomes[condition >> 1 & 7] : -1;
    return outcome < 0 ? -1 : outcome ^ (condition & 1);
}

static bool jump_if(struct machine *m, int taken, int bytes)
{
    int32_t distance = immediate(m, bytes);
    m->next += taken > 0 ? distance : 0;
    return taken >= 0;
}

/* Byte registers are followed only where they hold a truth value. Without a REX prefix, four of
 * their numbers mean the second byte of another register. */
static bool is_truth(const struct machine *m, int reg)
{
    return reg >= 0 && (m->rex || reg < RSP) && !m->reg[reg].is.base && !m->reg[reg].assumed &&
           (uint64_t)m->reg[reg].is.offset <= 1;
}

static bool step_two_bytes(struct machine *m)
{
    int code = *m->next++;
    if (code >> 4 == 8)
        return jump_if(m, holds(m, code), 4);
    if (code != 0x1f && code != 0xb6 && code >> 4 != 9)
        return false;
    struct operands o = read_operands(m, 0);
    if (code == 0xb6) /* movzx */
        return is_truth(m, o.rm) && put(m, (struct operands){.rm = o.reg}, m->reg[o.rm]);
    /* nop, or setcc into al, cl or dl, whose other bytes a compiler does not read */
    return code == 0x1f ||
           (o.rm >= 0 && o.rm < RBX && holds(m, code) >= 0 && put(m, o, number(holds(m, code))));
}

static bool step_with_operands(struct machine *m, int code)
{
    int tail = code == 0x83 ? 1 : code == 0x81 || code == 0xc7 ? 4 : 0;
    struct operands o = read_operands(m, tail), reg = {.rm = o.reg};
    struct value theirs = fetch(m, o), ours = tail ? number(immediate(m, tail)) : m->reg[o.reg];
    switch (code) {
    case 0x09:
    case 0x0b:
        return (o.rm >= 0 || code & 2) && combine(m, '|', theirs, ours, code & 2 ? o.reg : o.rm);
    case 0x31:
        return o.rm == o.reg && combine(m, '^', number(0), number(0), o.rm);
    case 0x39:
        return compare(m, theirs, ours);
    case 0x3b:
        return compare(m, ours, theirs);
    case 0x81:
    case 0x83:
        if (o.reg == 6) /* xor, as in !flag */
            return o.rm >= 0 && combine(m, '^', theirs, ours, o.rm);
        return o.reg == 7 && compare(m, theirs, ours);
    case 0x84:
        return is_truth(m, o.rm) && is_truth(m, o.reg) && combine(m, '&', theirs, ours, -1);
    case 0x85:
        return combine(m, '&', theirs, ours, -1);
    case 0x89:
        return put(m, o, ours);
    case 0xc7:
        return !o.reg && put(m, o, ours);
    case 0x8d:
        return o.rm < 0 && wide(m) && put(m, reg, (struct value){.is = o.at});
    default: /* mov and movsxd into a register */
        return put(m, reg, theirs);
    }
}

/* Carries out one instruction other than a call. Returns false if it is work, or may be. */
static bool step(struct machine *m)
{
    static const uint8_t with_operands[] = {0x09, 0x0b, 0x31, 0x39, 0x3b, 0x63, 0x81,
                                            0x83, 0x84, 0x85, 0x89, 0x8b, 0x8d, 0xc7};
    bool padded = false; /* by the prefixes of a long nop, or of pause */
    for (; *m->next == 0x66 || *m->next == 0x2e || *m->next == 0xf3; m->next++)
        padded = true;
    m->rex = *m->next >> 4 == 4 ? *m->next++ : 0;
    int code = *m->next++;
    if (code == 0x90)
        return !m->rex;
    if (code == 0x0f)
        return (!padded || *m->next == 0x1f) && step_two_bytes(m);
    if (padded)
        return false;
    if (code >> 4 == 7 || code == 0xeb || code == 0xe9)
        return jump_if(m, code >> 4 == 7 ? holds(m, code) : 1, code == 0xe9 ? 4 : 1);
    if (code == 0x34 || code == 0xa8) /* xor and test of al, as in Clang's !flag */
        return !m->reg[RAX].assumed &&
               combine(m, code == 0x34 ? '^' : '&', m->reg[RAX], number(*m->next++),
                       code == 0x34 ? RAX : -1) &&
               (uint32_t)m->left <= UINT8_MAX;
    if (code == 0x3d)
        return compare(m, m->reg[RAX], number(immediate(m, 4)));
    if (code >> 3 == 0xb8 >> 3 && !wide(m)) {
        m->reg[(code & 7) | (m->rex & 1) << 3] = number(immediate(m, 4));
        return true;
    }
    return memchr(with_operands, code, sizeof with_operands) && step_with_operands(m, code);
}

static const uint8_t *after_offset(const uint8_t *field)
{
    int32_t offset;
    memcpy(&offset, field, sizeof offset);
    return field + sizeof offset + offset;
}

/* Where the call at `code` leads, if it is the one that returns to `caller`. It has to lead
 * straight to the poll: a function of the program's could do work first, and then jump there. */
static const void *target_of_call(const uint8_t *code, const uint8_t *caller)
{
    if (code + 6 == caller && code[0] == 0xff && code[1] == 0x15)
        return *(const void *const *)after_offset(code + 2);
    if (code + 5 != caller || code[0] != 0xe8)
        return NULL;
    const uint8_t *target = after_offset(code + 1), *stub = target;
    stub += stub[0] == 0xf3 && stub[1] == 0x0f ? 4 : 0; /* endbr64 */
    stub += stub[0] == 0xf2;                            /* bnd */
    return stub[0] == 0xff && stub[1] == 0x25 ? *(const void *const *)after_offset(stub + 2)
                                              : target;
}

static bool changed_nothing(const struct machine *m)
{
    static const int arguments[] = {RDI, RSI, RDX, RCX, R8, R9};
    const struct hook_miss *miss = m->miss;
    for (int reg = RBX; reg < REGISTERS; reg = reg == RBP ? R12 : reg + 1) {
        struct value value = m->reg[reg];
        /* A register may have been given the poll's result, which is the same each time. */
        if (!same(value.is, unknown(reg).is) && (value.is.base || value.assumed))
            return false;
    }
    if (!m->has_flag)
        return true;
    return miss->flag && (same(m->flag, number((int64_t)miss->flag).is) ||
                          (m->flag.base && same(m->flag, m->reg[arguments[miss->flag_at]].is)));
}

bool hook_loop_is_idle(const struct hook_miss *miss)
{
    struct machine m = {.miss = miss, .next = miss->caller};
    for (int reg = 0; reg < REGISTERS; reg++)
        m.reg[reg] = unknown(reg);
    m.reg[RAX] = number(miss->result);
    m.reg[RSP] = number((int64_t)miss->stack);
    for (int i = 0; i < MOST_INSTRUCTIONS; i++) {
        const void *target = target_of_call(m.next, miss->caller);
        if (target)
            return target == miss->function && changed_nothing(&m);
        if (!step(&m))
            return false;
    }
    return false;
}

#else

bool hook_loop_is_idle(const struct hook_miss *miss)
{
    (void)miss;
    return false;
}

#endif
