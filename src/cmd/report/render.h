/* The forms that a report takes. Those that read timelines return 0 or a negative errno. */
#ifndef LULL_CMD_REPORT_RENDER_H
#define LULL_CMD_REPORT_RENDER_H

#include "cmd/report/findings.h"

#include <jansson.h>
#include <stdio.h>

void ll_render_text(FILE *out, const struct ll_run_data *run);
void ll_render_text_changes(FILE *out, const struct ll_run_data *before,
                            const struct ll_run_data *after);

void ll_render_json(FILE *out, const struct ll_run_data *run);
void ll_render_json_changes(FILE *out, const struct ll_run_data *before,
                            const struct ll_run_data *after);

int ll_render_perfetto(FILE *out, const struct ll_run_data *run);
int ll_render_html(FILE *out, const struct ll_run_data *run);

/* Pieces that the page shares with the JSON. */
json_t *ll_json_calls(const ll_calls *calls);
json_t *ll_json_site(const struct ll_site *site);
json_t *ll_json_launches(const struct ll_run_data *run);
json_t *ll_json_findings(const struct ll_run_data *run);

#endif
