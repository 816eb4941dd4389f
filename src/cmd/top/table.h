/* A view as lines of text. */
#ifndef LULL_CMD_TOP_TABLE_H
#define LULL_CMD_TOP_TABLE_H

#include "cmd/top/view.h"

enum top_order { TOP_BY_RANK, TOP_BY_TIME, TOP_BY_CPU, TOP_BY_PLACE, TOP_ORDERS };
extern const char *const top_order_names[TOP_ORDERS];

struct top_layout {
    enum top_order order;
    bool reversed, ungrouped;
    int width; /* in columns; 0 for no limit */
};

struct top_line {
    char *text;
    bool is_named; /* by a finding */
};
typedef LL_LIST(struct top_line) top_lines;

/* The heading, then the rows. */
top_lines top_table(const struct top_view *view, struct top_layout layout);

/* The counts, then the findings and the notes, wrapped. */
top_lines top_prose(const struct top_view *view, int width);

void top_lines_free(top_lines *lines);

#endif
