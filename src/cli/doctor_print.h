/* The two forms of `lull doctor`'s report. Each returns the exit status. */
#ifndef LULL_CLI_DOCTOR_PRINT_H
#define LULL_CLI_DOCTOR_PRINT_H

#include "doctor/judge.h"

int cli_doctor_text(const struct ll_facts *facts, const struct ll_findings *findings);
int cli_doctor_json(const struct ll_facts *facts, const struct ll_findings *findings);

#endif
