/* Text from outside, as a JSON string. */
#ifndef LULL_CMD_COMMON_JSON_TEXT_H
#define LULL_CMD_COMMON_JSON_TEXT_H

#include <jansson.h>

/* If `text` is not UTF-8, its bytes past ASCII become '?'. */
json_t *ll_json_text(const char *text);

#endif
