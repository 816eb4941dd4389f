/* Growing arrays, and a way to find their items by name. */
#ifndef LULL_CMD_COMMON_LIST_H
#define LULL_CMD_COMMON_LIST_H

#include <jansson.h>
#include <stdlib.h>

/* A growing array. `items` may move when one is added. */
#define LL_LIST(type) \
    struct {          \
        type *items;  \
        size_t count; \
    }
#define LL_ITEM_SIZE(list) sizeof(__typeof__(*(list).items))
#define LL_EACH(item, list)                              \
    for (__typeof__(*(list).items) *item = (list).items; \
         item && item < (list).items + (list).count; item++)
/* Adds a zeroed item and gives its address. Ends the program if memory runs out. */
#define LL_ADD(list)                                                              \
    ((__typeof__((list).items))ll_list_add((void **)&(list).items, &(list).count, \
                                           LL_ITEM_SIZE(list)))
void *ll_list_add(void **items, size_t *count, size_t size);

#define LL_SORT(list, by) \
    ((list).count ? qsort((list).items, (list).count, LL_ITEM_SIZE(list), by) : (void)0)

/* The address of `key`'s item, which is added, zeroed, if it is new. `index` is a JSON object that
 * starts empty with the list. */
#define LL_KEYED(list, index, key)                                                  \
    ((__typeof__((list).items))ll_list_keyed((void **)&(list).items, &(list).count, \
                                             LL_ITEM_SIZE(list), index, key))
void *ll_list_keyed(void **items, size_t *count, size_t size, json_t *index, const char *key);

/* Ends the program on NULL. */
void *ll_or_die(void *memory);

#endif
