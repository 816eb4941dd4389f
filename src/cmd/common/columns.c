/* The room that UTF-8 text takes on a terminal. */
#include "cmd/common/columns.h"

#include <limits.h>
#include <locale.h>
#include <wchar.h>

struct extent {
    size_t bytes;
    int columns;
};

/* Names are UTF-8 whatever the user's locale is. */
static struct extent first_character(const char *text)
{
    static locale_t utf8;
    struct extent extent = {1, 1};
    while ((text[extent.bytes] & 0xc0) == 0x80)
        extent.bytes++;
    if (extent.bytes == 1)
        return extent;
    utf8 = utf8 ? utf8 : newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    wchar_t character;
    if (mbrtowc(&character, text, extent.bytes, &(mbstate_t){0}) == extent.bytes &&
        wcwidth(character) >= 0)
        extent.columns = wcwidth(character);
    uselocale(before);
    return extent;
}

static struct extent measure(const char *text, int most)
{
    struct extent all = {0};
    while (text[all.bytes]) {
        struct extent next = first_character(text + all.bytes);
        if (next.columns > most - all.columns)
            break;
        all.bytes += next.bytes;
        all.columns += next.columns;
    }
    return all;
}

int ll_columns_of(const char *text)
{
    return measure(text, INT_MAX).columns;
}

size_t ll_bytes_within(const char *text, int columns)
{
    return measure(text, columns).bytes;
}
