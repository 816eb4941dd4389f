/* Parsing an expression by recursive descent, with Python's precedence. After the first error the
 * parser stands at the end of the text, so that every rule winds up without checks of its own. */
#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "cmd/tune/spec/expression.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Both keep the stack small, here and in the evaluation. */
enum { DEEPEST = 200, MOST_OPERATORS = 4000 };

struct parser {
    const char *text, *at;
    struct arena *arena;
    int status, depth, operators;
    size_t name_count;
    const char *names[EXPRESSION_SLOTS];
    bool bound[EXPRESSION_SLOTS];
};

enum level { COMPARISON, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, UNARY };

/* Longer spellings come before their prefixes. */
static const struct {
    const char *spelling;
    enum level level;
    enum operation op;
} operators[] = {
    {"<<", SHIFT, OP_SHIFT_LEFT},     {">>", SHIFT, OP_SHIFT_RIGHT},
    {"==", COMPARISON, OP_EQUAL},     {"!=", COMPARISON, OP_UNEQUAL},
    {"<=", COMPARISON, OP_AT_MOST},   {">=", COMPARISON, OP_AT_LEAST},
    {"<", COMPARISON, OP_LESS},       {">", COMPARISON, OP_MORE},
    {"in", COMPARISON, OP_IN},        {"not", COMPARISON, OP_NOT_IN},
    {"|", BIT_OR, OP_BIT_OR},         {"^", BIT_XOR, OP_BIT_XOR},
    {"&", BIT_AND, OP_BIT_AND},       {"+", SUM, OP_ADD},
    {"-", SUM, OP_SUBTRACT},          {"*", PRODUCT, OP_MULTIPLY},
    {"//", PRODUCT, OP_FLOOR_DIVIDE}, {"/", PRODUCT, OP_DIVIDE},
    {"%", PRODUCT, OP_MODULO},
};

static struct expression *conditional(struct parser *parser);
static struct expression *disjunction(struct parser *parser);

static void fail(struct parser *parser, const char *what)
{
    if (!parser->status && *parser->at)
        parser->status = ll_fail(EINVAL, "%s at column %td, '%.20s'", what,
                                 parser->at - parser->text + 1, parser->at);
    else if (!parser->status)
        parser->status = ll_fail(EINVAL, "%s at the end", what);
    parser->at = "";
}

static bool is_name_part(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool looking_at(struct parser *parser, const char *token)
{
    size_t length = strlen(token);
    parser->at += strspn(parser->at, " \t\r\n");
    return !strncmp(parser->at, token, length) &&
           !(is_name_part(*token) && is_name_part(parser->at[length]));
}

static bool accept(struct parser *parser, const char *token)
{
    bool found = looking_at(parser, token);
    parser->at += found ? strlen(token) : 0;
    return found;
}

static void expect(struct parser *parser, const char *token)
{
    if (!accept(parser, token))
        fail(parser, arena_format(parser->arena, "expected '%s'", token));
}

static struct expression *make(struct parser *parser, struct expression node)
{
    if (node.b && ++parser->operators > MOST_OPERATORS)
        fail(parser, "too many operators");
    return memcpy(arena_take(parser->arena, 1, sizeof node), &node, sizeof node);
}

static struct expression *constant(struct parser *parser, struct value value)
{
    return make(parser, (struct expression){NODE_CONSTANT, .constant = value});
}

static struct expression *operate(struct parser *parser, enum operation op, struct expression *a,
                                  struct expression *b)
{
    return make(parser, (struct expression){NODE_OPERATE, op, .a = a, .b = b});
}

static const char *take_name(struct parser *parser)
{
    looking_at(parser, "");
    const char *start = parser->at;
    while (is_name_part(*parser->at) || (*parser->at == '.' && parser->at > start))
        parser->at++;
    if (parser->at == start)
        fail(parser, looking_at(parser, "&") || looking_at(parser, "|") || looking_at(parser, "!")
                         ? "expected a value (write 'and', 'or' and 'not' as words)"
                         : "expected a value");
    return arena_format(parser->arena, "%.*s", parser->status ? 0 : (int)(parser->at - start),
                        start);
}

/* A loop's variable is used before its `for`, so unknown names are only judged at the end. */
static size_t slot_of(struct parser *parser, const char *name)
{
    for (size_t i = 0; i < parser->name_count; i++)
        if (!strcmp(parser->names[i], name))
            return i;
    if (parser->name_count == EXPRESSION_SLOTS) {
        fail(parser, "too many names");
        return 0;
    }
    parser->names[parser->name_count] = name;
    return parser->name_count++;
}

/* The `for` and `if` clauses after `item`, as a chain that ends in it. */
static struct expression *clauses(struct parser *parser, struct expression *item)
{
    struct expression node = {.kind = NODE_IF};
    if (accept(parser, "for")) {
        node = (struct expression){NODE_FOR, .slot = slot_of(parser, take_name(parser))};
        parser->bound[node.slot] = true;
        expect(parser, "in");
    } else if (!accept(parser, "if")) {
        return item;
    }
    if (++parser->depth > DEEPEST)
        fail(parser, "too many clauses");
    node.a = disjunction(parser);
    node.b = clauses(parser, item);
    parser->depth--;
    return make(parser, node);
}

/* Items up to `closer`. `plain` tells one item without a comma, which parentheses only group. */
static struct expression *sequence(struct parser *parser, const char *closer, bool *plain)
{
    struct expression *list = make(parser, (struct expression){.kind = NODE_LIST});
    *plain = false;
    for (struct expression **end = &list->a; !looking_at(parser, closer); end = &(*end)->b) {
        *end = make(parser, (struct expression){NODE_ITEM, .a = conditional(parser)});
        if (end == &list->a && looking_at(parser, "for")) {
            list->a = clauses(parser, *end);
            break;
        }
        if (!accept(parser, ",")) {
            *plain = end == &list->a;
            break;
        }
    }
    expect(parser, closer);
    return list;
}

static struct expression *number(struct parser *parser)
{
    char *real_end, *integer_end;
    bool hex = !strncasecmp(parser->at, "0x", 2);
    double real = strtod(parser->at, &real_end);
    errno = 0;
    int64_t integer = strtoll(parser->at, &integer_end, hex ? 16 : 10);
    bool whole = real_end == integer_end;
    if (real_end == parser->at || is_name_part(*real_end) || (whole ? errno : !isfinite(real)))
        fail(parser, "a malformed or too large number");
    else
        parser->at = real_end;
    return constant(parser, whole ? value_integer(integer) : value_real(real));
}

/* Python's escapes of one letter; any other backslash stays. Leaves `from` on the last byte read.
 */
static char unescape(struct parser *parser, const char **from)
{
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    char next = (char)(**from == '\\' ? (*from)[1] : '\0');
    const char *letter = next ? strchr(letters, next) : NULL;
    if (next && strchr("01234567xuUN", next))
        fail(parser, "an escape by number or name (write the character itself)");
    if (!letter)
        return **from;
    ++*from;
    return meanings[letter - letters];
}

static struct expression *string(struct parser *parser)
{
    char quote = *parser->at;
    const char *start = parser->at + 1, *end = start;
    for (; *end && *end != quote; end++)
        end += *end == '\\' && end[1];
    char *text = arena_take(parser->arena, (size_t)(end - start) + 1, 1), *to = text;
    for (const char *from = start; from < end; from++)
        *to++ = unescape(parser, &from);
    if (*end && !parser->status)
        parser->at = end + 1;
    else
        fail(parser, "a string without its closing quote");
    return constant(parser, (struct value){VALUE_TEXT, .text = text});
}

static struct expression *named(struct parser *parser)
{
    const char *name = take_name(parser);
    bool plain;
    if (!strcasecmp(name, "true") || !strcasecmp(name, "false"))
        return constant(parser, value_integer(!strcasecmp(name, "true")));
    if (!accept(parser, "("))
        return make(parser, (struct expression){NODE_NAME, .slot = slot_of(parser, name),
                                                .constant.text = name});
    const struct function *function = function_named(name);
    if (!function)
        fail(parser, arena_format(parser->arena, "unknown function '%.40s'", name));
    struct expression *arguments = sequence(parser, ")", &plain);
    if (arguments->a && arguments->a->kind == NODE_FOR) {
        struct expression *only = make(parser, (struct expression){NODE_ITEM, .a = arguments});
        arguments = make(parser, (struct expression){NODE_LIST, .a = only});
    }
    return make(parser, (struct expression){NODE_CALL, .function = function, .a = arguments});
}

static struct expression *atom(struct parser *parser)
{
    bool plain;
    if (accept(parser, "["))
        return sequence(parser, "]", &plain);
    if (accept(parser, "(")) {
        struct expression *list = sequence(parser, ")", &plain);
        return plain ? list->a->a : list;
    }
    if (isdigit((unsigned char)*parser->at) || *parser->at == '.')
        return number(parser);
    return *parser->at == '\'' || *parser->at == '"' ? string(parser) : named(parser);
}

/* Calls `rule` one level deeper. */
static struct expression *nested(struct parser *parser, struct expression *(*rule)(struct parser *))
{
    if (++parser->depth > DEEPEST)
        fail(parser, "too deep a nesting");
    struct expression *node = rule(parser);
    parser->depth--;
    return node;
}

static struct expression *unary(struct parser *parser)
{
    if (accept(parser, "+"))
        return nested(parser, unary);
    if (accept(parser, "-"))
        return operate(parser, OP_SUBTRACT, constant(parser, value_integer(0)),
                       nested(parser, unary));
    struct expression *node = nested(parser, atom);
    for (; accept(parser, "["); expect(parser, "]"))
        node = operate(parser, OP_INDEX, node, nested(parser, conditional));
    return accept(parser, "**") ? operate(parser, OP_POWER, node, nested(parser, unary)) : node;
}

static bool take_operator(struct parser *parser, enum level level, enum operation *op)
{
    for (size_t i = 0; i < LL_COUNT(operators); i++) {
        if (!looking_at(parser, operators[i].spelling))
            continue;
        if (operators[i].level != level)
            return false;
        accept(parser, operators[i].spelling);
        *op = operators[i].op;
        if (*op == OP_NOT_IN)
            expect(parser, "in");
        return true;
    }
    return false;
}

static struct expression *binary(struct parser *parser, enum level level)
{
    if (level == UNARY)
        return unary(parser);
    struct expression *node = binary(parser, level + 1);
    for (enum operation op; take_operator(parser, level, &op);)
        node = operate(parser, op, node, binary(parser, level + 1));
    return node;
}

static struct expression *negation(struct parser *parser)
{
    if (accept(parser, "not"))
        return make(parser, (struct expression){NODE_NOT, .a = nested(parser, negation)});
    struct expression *left = binary(parser, BIT_OR), *chain = NULL, **end = &chain;
    for (enum operation op; take_operator(parser, COMPARISON, &op); end = &(*end)->c)
        *end = make(parser,
                    (struct expression){NODE_COMPARE, op, .a = left, .b = binary(parser, BIT_OR)});
    return chain ? chain : left;
}

static struct expression *conjunction(struct parser *parser)
{
    struct expression *node = negation(parser);
    while (accept(parser, "and"))
        node = make(parser, (struct expression){NODE_AND, .a = node, .b = negation(parser)});
    return node;
}

static struct expression *disjunction(struct parser *parser)
{
    struct expression *node = conjunction(parser);
    while (accept(parser, "or"))
        node = make(parser, (struct expression){NODE_OR, .a = node, .b = conjunction(parser)});
    return node;
}

static struct expression *conditional(struct parser *parser)
{
    struct expression *chosen = disjunction(parser);
    if (!accept(parser, "if"))
        return chosen;
    struct expression node = {NODE_CHOOSE, .a = chosen, .b = disjunction(parser)};
    expect(parser, "else");
    node.c = nested(parser, conditional);
    return make(parser, node);
}

static int check_names(const struct parser *parser, size_t given)
{
    for (size_t i = given; i < parser->name_count; i++) {
        if (parser->bound[i])
            continue;
        struct ll_suggestion near = {.typed = parser->names[i]};
        for (size_t k = 0; k < given; k++)
            ll_suggest(&near, parser->names[k]);
        if (near.best)
            return ll_fail(EINVAL, "unknown name '%.60s'; did you mean '%s'?", near.typed,
                           near.best);
        return ll_fail(EINVAL, "unknown name '%.60s'", near.typed);
    }
    return 0;
}

int expression_parse(const char *text, const char *const *names, size_t count, struct arena *arena,
                     const struct expression **expression)
{
    if (strlen(text) > EXPRESSION_LONGEST)
        return ll_fail(EINVAL, "an expression has at most %d bytes", EXPRESSION_LONGEST);
    struct parser parser = {.text = text, .at = text, .arena = arena, .name_count = count};
    for (size_t i = 0; i < count; i++)
        parser.names[i] = names[i];
    *expression = conditional(&parser);
    if (looking_at(&parser, "") && *parser.at)
        fail(&parser, "expected an operator");
    return parser.status ? parser.status : check_names(&parser, count);
}
