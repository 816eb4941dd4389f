/* The little that Lull uses of elfutils' libdw, which it loads at run time and builds without.
 * tests/top/libdw_layout.c holds it against the library's headers. */
#ifndef LULL_CMD_COMMON_EXPLAIN_LIBDW_H
#define LULL_CMD_COMMON_EXPLAIN_LIBDW_H

#include <elf.h>
#include <stdbool.h>

struct dw_die {
    void *opaque[4];
};
struct dw_attribute {
    void *opaque[3];
};
struct dw_callbacks {
    void *find_elf, *find_debuginfo, *section_address, *debuginfo_path;
};

enum {
    TAG_INLINED_SUBROUTINE = 0x1d,
    TAG_SUBPROGRAM = 0x2e,
    TAG_CALL_SITE = 0x48,
    TAG_GNU_CALL_SITE = 0x4109,

    AT_NAME = 0x03,
    AT_LOW_PC = 0x11,
    AT_ABSTRACT_ORIGIN = 0x31,
    AT_CALL_FILE = 0x58,
    AT_CALL_LINE = 0x59,
    AT_LINKAGE_NAME = 0x6e,
    AT_CALL_TAIL_CALL = 0x82,
    AT_CALL_RETURN_PC = 0x7d,
    AT_CALL_ORIGIN = 0x7f,
    AT_CALL_PC = 0x81,
    AT_GNU_TAIL_CALL = 0x2115,
};

/* X(result, name, parameters) */
#define LIBDW_FUNCTIONS(X)                                                                         \
    X(void *, dwfl_begin, const struct dw_callbacks *)                                             \
    X(int, dwfl_standard_find_debuginfo, void)                                                     \
    X(void *, dwfl_report_elf, void *, const char *, const char *, int, uint64_t, bool)            \
    X(int, dwfl_report_end, void *, void *, void *)                                                \
    X(int, dwfl_module_build_id, void *, const unsigned char **, uint64_t *)                       \
    X(const char *, dwfl_module_addrinfo, void *, uint64_t, uint64_t *, Elf64_Sym *, void *,       \
      void *, void *)                                                                              \
    X(int, dwfl_module_getsymtab, void *)                                                          \
    X(const char *, dwfl_module_getsym_info, void *, int, Elf64_Sym *, uint64_t *, void *, void *, \
      void *)                                                                                      \
    X(struct dw_die *, dwfl_module_addrdie, void *, uint64_t, uint64_t *)                          \
    X(struct dw_die *, dwfl_module_nextcu, void *, struct dw_die *, uint64_t *)                    \
    X(int, dwarf_haspc, struct dw_die *, uint64_t)                                                 \
    X(int, dwarf_tag, struct dw_die *)                                                             \
    X(int, dwarf_child, struct dw_die *, struct dw_die *)                                          \
    X(int, dwarf_siblingof, struct dw_die *, struct dw_die *)                                      \
    X(struct dw_attribute *, dwarf_attr, struct dw_die *, unsigned, struct dw_attribute *)         \
    X(struct dw_attribute *, dwarf_attr_integrate, struct dw_die *, unsigned,                      \
      struct dw_attribute *)                                                                       \
    X(const char *, dwarf_formstring, struct dw_attribute *)                                       \
    X(int, dwarf_formudata, struct dw_attribute *, uint64_t *)                                     \
    X(int, dwarf_formaddr, struct dw_attribute *, uint64_t *)                                      \
    X(struct dw_die *, dwarf_formref_die, struct dw_attribute *, struct dw_die *)                  \
    X(void *, dwarf_getsrc_die, struct dw_die *, uint64_t)                                         \
    X(int, dwarf_lineno, void *, int *)                                                            \
    X(const char *, dwarf_linesrc, void *, void *, void *)                                         \
    X(int, dwarf_getsrcfiles, struct dw_die *, void **, void *)                                    \
    X(const char *, dwarf_filesrc, void *, uint64_t, void *, void *)

#define LIBDW_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
extern struct libdw {
    LIBDW_FUNCTIONS(LIBDW_MEMBER)
} libdw;

/* Whether this host has the library. The first call fills in `libdw`. */
bool ll_libdw_load(void);

#endif
