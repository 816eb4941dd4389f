/* Reading one line of a ledger. */
#ifndef LULL_CMD_SAVINGS_PARSE_H
#define LULL_CMD_SAVINGS_PARSE_H

#include "engine/job/ledger/record.h"

/* Cuts `line` up. Returns NULL, or what is wrong with it, which holds until the next call. */
const char *savings_parse(char *line, struct ll_ledger_record *record);

#endif
