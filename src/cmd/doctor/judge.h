/* Turning facts into findings. Nothing behind this header does I/O. */
#ifndef LULL_CMD_DOCTOR_JUDGE_H
#define LULL_CMD_DOCTOR_JUDGE_H

#include "cmd/doctor/facts.h"
#include "cmd/doctor/findings.h"

void ll_judge(const struct ll_facts *facts, struct ll_findings *findings);

/* Its parts. */
void ll_judge_host(const struct ll_facts *facts, struct ll_findings *findings);
void ll_judge_gpus(const struct ll_facts *facts, struct ll_findings *findings);
void ll_judge_libraries(const struct ll_facts *facts, struct ll_findings *findings);
void ll_judge_pools(const struct ll_facts *facts, struct ll_findings *findings);
void ll_judge_sleeps(const struct ll_facts *facts, struct ll_findings *findings);

#endif
