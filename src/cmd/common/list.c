/* Growing arrays, and a way to find their items by name. */
#include "cmd/common/list.h"

#include <stdio.h>
#include <string.h>

void *ll_or_die(void *memory)
{
    if (!memory) {
        fputs("lull: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *ll_list_add(void **items, size_t *count, size_t size)
{
    if (!*items || !(*count & (*count - 1))) /* The room doubles at each power of two. */
        *items = ll_or_die(realloc(*items, (*count ? 2 * *count : 1) * size));
    return memset((char *)*items + (*count)++ * size, 0, size);
}

void *ll_list_keyed(void **items, size_t *count, size_t size, json_t *index, const char *key)
{
    const json_t *position = json_object_get(index, key);
    if (position)
        return (char *)*items + (size_t)json_integer_value(position) * size;
    if (json_object_set_new_nocheck(index, key, json_integer((json_int_t)*count)))
        ll_or_die(NULL);
    return ll_list_add(items, count, size);
}
