/* A ledger's sums as text, as JSON and as a page. */
#ifndef LULL_CMD_SAVINGS_SHOW_H
#define LULL_CMD_SAVINGS_SHOW_H

#include "base/text.h"
#include "cmd/savings/savings.h"

void savings_print(FILE *out, const struct savings *savings);
json_t *savings_json(const struct savings *savings);
void savings_write_page(FILE *out, const struct savings *savings);

/* What the text and the page share. */

struct savings_unit {
    double seconds;
    const char *name;
};

/* The unit in which a time of this size reads best. */
struct savings_unit savings_unit_for(double seconds);

enum { SAVINGS_COLUMNS = 6 };
extern const char *const savings_headings[SAVINGS_COLUMNS], *const savings_by_names[BY_COUNT];
extern const char savings_legend[];
void savings_cells(const struct savings_row *row, struct ll_label cells[SAVINGS_COLUMNS]);

/* A few lines on the totals. They hold no user's text. */
void savings_print_totals(FILE *out, const struct savings *savings);

#endif
