/* Compiles only if Lull's declarations of libdw match its headers. */
#include "cmd/common/explain/libdw.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stddef.h>

#define SAME(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #theirs)

SAME(sizeof(struct dw_die), sizeof(Dwarf_Die));
SAME(sizeof(struct dw_attribute), sizeof(Dwarf_Attribute));
SAME(sizeof(struct dw_callbacks), sizeof(Dwfl_Callbacks));
SAME(offsetof(struct dw_callbacks, find_debuginfo), offsetof(Dwfl_Callbacks, find_debuginfo));
SAME(TAG_INLINED_SUBROUTINE, DW_TAG_inlined_subroutine);
SAME(TAG_SUBPROGRAM, DW_TAG_subprogram);
SAME(TAG_CALL_SITE, DW_TAG_call_site);
SAME(TAG_GNU_CALL_SITE, DW_TAG_GNU_call_site);
SAME(AT_NAME, DW_AT_name);
SAME(AT_LOW_PC, DW_AT_low_pc);
SAME(AT_ABSTRACT_ORIGIN, DW_AT_abstract_origin);
SAME(AT_CALL_FILE, DW_AT_call_file);
SAME(AT_CALL_LINE, DW_AT_call_line);
SAME(AT_LINKAGE_NAME, DW_AT_linkage_name);
SAME(AT_CALL_TAIL_CALL, DW_AT_call_tail_call);
SAME(AT_CALL_RETURN_PC, DW_AT_call_return_pc);
SAME(AT_CALL_ORIGIN, DW_AT_call_origin);
SAME(AT_CALL_PC, DW_AT_call_pc);
SAME(AT_GNU_TAIL_CALL, DW_AT_GNU_tail_call);

#define IS_DECLARED(result, name, ...) SAME(sizeof &name, sizeof(void *));
LIBDW_FUNCTIONS(IS_DECLARED)
