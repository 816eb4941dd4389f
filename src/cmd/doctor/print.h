/* The two forms of `lull doctor`'s report. */
#ifndef LULL_CMD_DOCTOR_PRINT_H
#define LULL_CMD_DOCTOR_PRINT_H

#include "cmd/doctor/judge.h"

void cli_doctor_text(const struct ll_facts *facts, const struct ll_findings *findings);

/* Returns the exit status. */
int cli_doctor_json(const struct ll_facts *facts, const struct ll_findings *findings);

#endif
