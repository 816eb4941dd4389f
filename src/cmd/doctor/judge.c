/* Asking each judge in turn. */
#include "cmd/doctor/judge.h"

void ll_judge(const struct ll_facts *facts, struct ll_findings *findings)
{
    findings->count = 0;
    ll_judge_host(facts, findings);
    ll_judge_gpus(facts, findings);
    ll_judge_libraries(facts, findings);
    ll_judge_pools(facts, findings);
    ll_judge_sleeps(facts, findings);
}
