/* A job's counters on this host, added up as a record. */
#include "engine/job/ledger/totals.h"

#include "base/clock.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void list_runtimes(const struct ll_job *job, uint32_t runtimes, char text[LL_RECORD_TEXT])
{
    struct ll_label_list list = ll_labels_list(&job->runtimes, runtimes);
    size_t used = 0;
    for (const char *c = list.text; *c && used + 1 < LL_RECORD_TEXT; c++)
        if (*c != ' ' || !used || text[used - 1] != ',')
            text[used++] = *c;
}

bool ll_record_of_job(const struct ll_job *job, struct ll_ledger_record *record)
{
    const struct ll_account *account = &job->account;
    *record = (struct ll_ledger_record){.id = account->id,
                                        .launch = account->launch,
                                        .start = account->start,
                                        .uid = geteuid(),
                                        .wall = (ll_now() - account->began) / LL_MS};
    const char *program = account->command;
    int64_t cpu = account->cpu_of_replaced, saved = 0, spun = 0, busiest = -1;
    uint32_t runtimes = 0;
    bool opted_out = false;
    for (int i = 0; i < ll_job_process_count(job); i++) {
        const struct ll_process *process = &job->process[i];
        bool wanted = process->settings.value[LL_SET_LEDGER];
        opted_out |= process->pid && !wanted;
        if (!process->runtimes || !wanted)
            continue;
        int64_t used = process->account.cpu, given_back = process->tally.given_back;
        record->processes++;
        runtimes |= process->runtimes;
        cpu += used;
        saved += given_back;
        int64_t awake = process->tally.waited - given_back - process->account.slept_beyond;
        spun += ll_clamp(awake + process->polled, 0, used);
        for (int reason = 0; reason < LL_MOST_LABELS; reason++)
            record->passed += process->passed[reason];
        if (used + given_back > busiest) {
            busiest = used + given_back;
            program = process->program;
        }
    }
    record->cpu = ll_max(cpu, opted_out ? 0 : account->cpu_of_commands) / LL_MS;
    record->saved = saved / LL_MS;
    record->spun = spun / LL_MS;
    memcpy(record->host, account->host, sizeof record->host - 1);
    memcpy(record->job, account->scheduler_job, sizeof record->job - 1);
    snprintf(record->program, sizeof record->program, "%.*s", LL_PROGRAM_SIZE - 1, program);
    list_runtimes(job, runtimes, record->runtimes);
    return record->processes || (*program && !opted_out);
}
