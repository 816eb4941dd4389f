/* Choosing, among the frames of a place, the one that the user wrote. */
#include "cmd/common/explain/source.h"

#include "base/clock.h"
#include "base/hash.h"
#include "cmd/common/explain/lines.h"
#include "cmd/common/explain/module.h"
#include "cmd/common/list.h"
#include "cmd/common/names.h"
#include "engine/board_format.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 512 };

/* How much a frame says to the user. */
enum worth { NOTHING, RUNTIME, ADDRESS, FUNCTION, LINE };

struct choice {
    enum worth worth;
    struct ll_source source;
    const char *trouble;
};

static bool matches(const char *text, const char *const *patterns)
{
    for (; text && *patterns; patterns++)
        if (!fnmatch(*patterns, text, 0))
            return true;
    return false;
}

/* nvcc links CUDA's runtime into the program, and C++ bindings are inlined from headers. */
static bool is_runtimes(const char *function, const char *file)
{
    static const char *const functions[] = {
        "cuda[A-Z]*", "__cudart*", "libcudart_static_*", "_ZN6cudart*", "__cuda*", "_ZN6thrust*",
        "_ZN3cub*",   "_start",    "*__device_stub*",    NULL};
    static const char *const files[] = {"/usr/include/*",     "/usr/lib/*/include/*",
                                        "*/cuda*/include/*",  "*/include/CL/*",
                                        "*/include/boost/*",  "*/mpi/cxx/*",
                                        "*/include/c++/*",    "*.stub.c",
                                        "*/include/mpicxx.h", NULL};
    return matches(function, functions) || matches(file, files);
}

static void offer(struct choice *best, struct choice choice)
{
    if (is_runtimes(choice.source.function, choice.source.file))
        choice.worth = RUNTIME;
    /* A named function of the user's is nearer to the call than any line further out. */
    if (choice.worth > best->worth && best->worth < FUNCTION)
        *best = choice;
}

static void offer_address(struct choice *best, const char *call, uint64_t address,
                          const char *identity, const char *path)
{
    struct ll_module module = ll_module_open(path, identity);
    struct ll_lines lines = {0};
    if (module.handle)
        lines = ll_lines_at(module.handle, address, call);
    const char *symbol = module.handle ? ll_module_symbol_at(module.handle, address - 1) : NULL;
    for (const struct ll_line *line = lines.line; line < lines.line + lines.count; line++) {
        const char *function = line->function ? line->function : symbol;
        offer(best,
              (struct choice){
                  LINE, {.file = line->file, .function = function, .line = line->number}, NULL});
    }
    if (!lines.count)
        offer(best, (struct choice){symbol ? FUNCTION : ADDRESS,
                                    {.function = symbol, .library = path, .address = address},
                                    module.trouble ? module.trouble
                                                   : "has no line numbers; build it with -g"});
}

static struct choice choose(const char *call, const char *place, const char *end)
{
    struct choice best = {0};
    const char *identity = "", *path = "";
    while (best.worth < FUNCTION) {
        const char *field[3];
        for (int i = 0; i < 3; place += strlen(field[i++]) + 1)
            if (place >= end || !memchr(field[i] = place, '\0', (size_t)(end - place)))
                return best;
        if (*field[2]) {
            identity = field[1];
            path = field[2];
        }
        if (*field[0] == PLACE_LINE)
            best = (struct choice){
                LINE,
                {.file = path, .function = identity, .line = (int)strtol(field[0] + 1, NULL, 10)},
                NULL};
        else if (*field[0] == PLACE_ADDRESS)
            offer_address(&best, call, strtoull(field[0] + 1, NULL, 16), identity, path);
    }
    return best;
}

/* Without its parameters, or the compiler's marks on a copy of it, as in solve.isra.0. */
static void make_plain(char name[LONGEST_NAME])
{
    if (*name && *name != '<')
        name[1 + strcspn(name + 1, ".")] = '\0';
    if (strncmp(name, "_Z", 2) != 0)
        return;
    ll_demangle(name, LONGEST_NAME);
    int depth = 0;
    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth) {
            *at = '\0';
            break;
        }
    }
}

static const char *kept(const char *text)
{
    char *copy = text && *text ? ll_or_die(strdup(text)) : NULL;
    if (copy)
        ll_make_printable(copy);
    return copy;
}

static const struct ll_source *intern(struct ll_source source, const char *trouble)
{
    static LL_LIST(struct ll_source *) sources;
    static json_t *index;
    char function[LONGEST_NAME], text[3 * PLACE_BYTES];
    snprintf(function, sizeof function, "%s", source.function ? source.function : "");
    make_plain(function);
    const char *path = source.file ? source.file : source.library ? source.library : "";
    snprintf(text, sizeof text, "%s %d %llx %s %s", source.call, source.line,
             (unsigned long long)source.address, function, path);
    index = index ? index : json_object();
    struct ll_source **slot = LL_KEYED(sources, index, text);
    if (*slot)
        return *slot;

    int length = source.file ? snprintf(text, PLACE_BYTES, "%s:%d", basename(path), source.line)
                 : source.library ? snprintf(text, PLACE_BYTES, "%s+0x%llx", basename(path),
                                             (unsigned long long)source.address)
                                  : 0;
    snprintf(text + ll_min(length, PLACE_BYTES - 1), PLACE_BYTES, *function ? " (%s)" : "%s",
             function);
    source.label = *text ? kept(text) : "";
    snprintf(text, sizeof text, "%s %s", path, trouble ? trouble : "");
    source.note = trouble ? kept(text) : NULL;
    source.call = *source.call ? kept(source.call) : "?";
    source.file = kept(source.file);
    source.function = kept(function);
    source.library = kept(source.library);
    source.index = (unsigned)(slot - sources.items);
    *slot = ll_or_die(malloc(sizeof source));
    return memcpy(*slot, &source, sizeof source);
}

static uint64_t hash_bytes(uint64_t seed, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof seed) {
        uint64_t piece = 0;
        memcpy(&piece, bytes + at, ll_fewer(sizeof piece, size - at));
        seed = ll_hash(seed, piece);
    }
    return ll_hash(seed, size);
}

const struct ll_source *ll_source_of(const char *call, const char *place, size_t size)
{
    /* Every rank of a job has the same places, and reading debug information is slow. */
    static LL_LIST(const struct ll_source *) known;
    static json_t *index;
    char key[17];
    snprintf(key, sizeof key, "%llx",
             (unsigned long long)hash_bytes(ll_hash_text(0, call), place, size));
    index = index ? index : json_object();
    const struct ll_source **slot = LL_KEYED(known, index, key);
    if (!*slot) {
        struct choice best = choose(call, place, place + size);
        best.source.call = call;
        *slot = intern(best.source, best.trouble);
    }
    return *slot;
}

json_t *ll_source_into_json(json_t *object, const struct ll_source *source)
{
    char address[24];
    snprintf(address, sizeof address, "0x%llx", (unsigned long long)source->address);
    json_object_update_new(
        object, json_pack("{ss? so ss? ss? ss? ss?}", "file", source->file, "line",
                          source->file ? json_integer(source->line) : json_null(), "function",
                          source->function, "library", source->library, "address",
                          source->library ? address : NULL, "note", source->note));
    return object;
}
