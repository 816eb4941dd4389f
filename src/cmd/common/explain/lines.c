/* From a return address to lines of source, by a module's debug information. */
#include "cmd/common/explain/lines.h"

#include "cmd/common/explain/libdw.h"
#include "cmd/common/explain/module.h"

#include <string.h>
#include <strings.h>

enum { DEEPEST = 64 };

#define EACH_CHILD(child, parent)                               \
    for (int more = !libdw.dwarf_child(parent, &(child)); more; \
         more = !libdw.dwarf_siblingof(&(child), &(child)))

/* What holds one instruction. */
struct scopes {
    uint64_t pc, bias; /* `pc` is the unit's own number for it */
    struct dw_die unit;
    int count;
    struct dw_die function[DEEPEST]; /* the real one, then those inlined into it */
    bool has_call;
    struct dw_die call; /* the call site that returns just after `pc` */
};

static const char *text_of(struct dw_die *die, unsigned name)
{
    return libdw.dwarf_formstring(libdw.dwarf_attr_integrate(die, name, &(struct dw_attribute){0}));
}

static const char *symbol_of(struct dw_die *die)
{
    const char *linkage = text_of(die, AT_LINKAGE_NAME);
    return linkage ? linkage : text_of(die, AT_NAME);
}

static uint64_t value_of(struct dw_die *die, unsigned name,
                         int (*read)(struct dw_attribute *, uint64_t *))
{
    uint64_t value = 0;
    return read(libdw.dwarf_attr(die, name, &(struct dw_attribute){0}), &value) ? 0 : value;
}

static bool is_call(struct dw_die *die)
{
    return libdw.dwarf_tag(die) == TAG_CALL_SITE || libdw.dwarf_tag(die) == TAG_GNU_CALL_SITE;
}

static uint64_t return_of(struct dw_die *call)
{
    bool standard = libdw.dwarf_tag(call) == TAG_CALL_SITE;
    return value_of(call, standard ? AT_CALL_RETURN_PC : AT_LOW_PC, libdw.dwarf_formaddr);
}

static const char *callee_of(struct dw_die *call, struct dw_die *origin)
{
    struct dw_attribute attribute;
    unsigned name = libdw.dwarf_tag(call) == TAG_CALL_SITE ? AT_CALL_ORIGIN : AT_ABSTRACT_ORIGIN;
    return libdw.dwarf_formref_die(libdw.dwarf_attr(call, name, &attribute), origin)
               ? symbol_of(origin)
               : NULL;
}

/* A function's entry may stand inside another's without its code doing so, as Fortran's contained
 * procedures, lambdas and OpenMP's regions do. */
static bool descend(struct scopes *scopes, struct dw_die *parent, int depth)
{
    struct dw_die die;
    EACH_CHILD (die, parent) {
        int tag = libdw.dwarf_tag(&die);
        if (is_call(&die) && return_of(&die) == scopes->pc + 1) {
            scopes->call = die;
            scopes->has_call = true;
        }
        bool holds = !is_call(&die) && libdw.dwarf_haspc(&die, scopes->pc) > 0;
        if (holds && (tag == TAG_SUBPROGRAM || tag == TAG_INLINED_SUBROUTINE))
            scopes->function[scopes->count++] = die;
        bool within =
            depth + 1 < DEEPEST && (holds || !scopes->count) && descend(scopes, &die, depth + 1);
        if (holds || within)
            return true;
    }
    return false;
}

/* Clang leaves out the index by which libdw finds a unit. */
static bool find_scopes(struct scopes *scopes, void *module, uint64_t address)
{
    uint64_t bias = 0;
    struct dw_die *unit = libdw.dwfl_module_addrdie(module, address, &bias);
    if (!unit || libdw.dwarf_haspc(unit, address - bias) <= 0)
        for (unit = NULL; (unit = libdw.dwfl_module_nextcu(module, unit, &bias));)
            if (libdw.dwarf_haspc(unit, address - bias) > 0)
                break;
    if (!unit)
        return false;
    *scopes = (struct scopes){.pc = address - bias, .bias = bias, .unit = *unit};
    descend(scopes, unit, 0);
    return true;
}

/* Fortran spells MPI_Send as mpi_send_ or mpi_send_f08_. */
static bool is_named(const char *symbol, const char *call)
{
    size_t length = strlen(call);
    return symbol && !strncasecmp(symbol, call, length) &&
           (!symbol[length] || symbol[length] == '_');
}

/* Programs reach the driver's cuStreamSynchronize as cudaStreamSynchronize, among other names. */
static bool leads_to(const char *symbol, const char *call)
{
    return is_named(symbol, call) ||
           (symbol && !strncmp(symbol, "cuda", 4) && !strncmp(call, "cu", 2));
}

/* The jumps to one call in one function. A compiler may make several of one line. */
struct jumps {
    struct dw_die *unit;
    const char *call;
    uint64_t pc; /* in the last */
    int line;    /* 0 if there are none, and -1 if they differ */
};

static void find_jumps(struct jumps *jumps, struct dw_die *parent, int depth)
{
    struct dw_die die;
    struct dw_attribute attribute;
    EACH_CHILD (die, parent) {
        if (!is_call(&die)) {
            if (depth < DEEPEST && libdw.dwarf_tag(&die) != TAG_SUBPROGRAM)
                find_jumps(jumps, &die, depth + 1);
        } else if ((libdw.dwarf_attr(&die, AT_CALL_TAIL_CALL, &attribute) ||
                    libdw.dwarf_attr(&die, AT_GNU_TAIL_CALL, &attribute)) &&
                   leads_to(callee_of(&die, &(struct dw_die){0}), jumps->call)) {
            jumps->pc = return_of(&die) ? return_of(&die) - 1
                                        : value_of(&die, AT_CALL_PC, libdw.dwarf_formaddr);
            int line = -1;
            libdw.dwarf_lineno(libdw.dwarf_getsrc_die(jumps->unit, jumps->pc), &line);
            jumps->line = !jumps->line || jumps->line == line ? line : -1;
        }
    }
}

static void follow_jump(struct scopes *scopes, void *module, const char *call)
{
    struct dw_die origin;
    const char *callee = scopes->has_call ? callee_of(&scopes->call, &origin) : NULL;
    if (!callee || leads_to(callee, call))
        return;
    uint64_t entry = value_of(&origin, AT_LOW_PC, libdw.dwarf_formaddr);
    entry = entry ? entry + scopes->bias : ll_module_address_of(module, callee);
    struct scopes inner;
    struct jumps jumps = {&inner.unit, call, 0, 0};
    if (entry && find_scopes(&inner, module, entry) && inner.count)
        find_jumps(&jumps, inner.function, 0);
    if (jumps.line > 0 && find_scopes(&inner, module, jumps.pc + inner.bias))
        *scopes = inner;
}

/* Fortran's linkage names say no more than its plain ones. */
static const char *name_of(struct dw_die *function)
{
    const char *symbol = symbol_of(function);
    return symbol && !strncmp(symbol, "_Z", 2) ? symbol : text_of(function, AT_NAME);
}

struct ll_lines ll_lines_at(void *module, uint64_t address, const char *call)
{
    struct ll_lines lines = {0};
    struct scopes scopes;
    if (!find_scopes(&scopes, module, address - 1))
        return lines;
    follow_jump(&scopes, module, call);
    void *row = libdw.dwarf_getsrc_die(&scopes.unit, scopes.pc), *files = NULL;
    struct ll_line line = {.file = row ? libdw.dwarf_linesrc(row, NULL, NULL) : NULL};
    if (!line.file || libdw.dwarf_lineno(row, &line.number) ||
        libdw.dwarf_getsrcfiles(&scopes.unit, &files, NULL))
        return lines;
    for (int i = scopes.count - 1; line.file && line.number > 0; i--) {
        line.function = i < 0 ? NULL : name_of(&scopes.function[i]);
        lines.line[lines.count++] = line;
        if (i <= 0 || lines.count == LL_MOST_INLINED)
            break;
        struct dw_die *inlined = &scopes.function[i];
        line.number = (int)value_of(inlined, AT_CALL_LINE, libdw.dwarf_formudata);
        line.file = libdw.dwarf_filesrc(
            files, value_of(inlined, AT_CALL_FILE, libdw.dwarf_formudata), NULL, NULL);
    }
    return lines;
}
