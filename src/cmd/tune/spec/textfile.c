/* Text files as editors and spreadsheets save them. */
#include "cmd/tune/spec/textfile.h"

#include "base/error.h"
#include "base/store.h"
#include "base/text.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static int from_utf16(char **text, size_t *size)
{
    size_t room = 2 * *size;
    char *converted = malloc(room + 1), *from = *text, *to = converted;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    int failed = !converted || converter == (iconv_t)-1 ||
                 iconv(converter, &from, size, &to, &room) == (size_t)-1;
    if (converter != (iconv_t)-1)
        iconv_close(converter);
    free(*text);
    *text = converted;
    *size = (size_t)(to - converted);
    return failed ? ll_fail(EINVAL, "it cannot be read as UTF-16; save it as UTF-8") : 0;
}

int textfile_read(const char *path, size_t limit, char **text)
{
    size_t size;
    int status = ll_store_read(path, limit, text, &size);
    /* The caller names the file. */
    if (status == -EFBIG)
        return ll_fail(EFBIG, "it is larger than %zu MiB", limit >> 20);
    if (status)
        return ll_fail(-status, "%s", strerror(-status));
    if (size >= 2 && (!memcmp(*text, "\xff\xfe", 2) || !memcmp(*text, "\xfe\xff", 2)))
        status = from_utf16(text, &size);
    else if (size >= 2 && !memcmp(*text, "\x1f\x8b", 2))
        status = ll_fail(EINVAL, "it is compressed; unpack it, or give <(zcat FILE)");
    if (!status && memchr(*text, 0, size))
        status = ll_fail(EINVAL, "it has NUL bytes, so it is not a text file, or is UTF-16 with no "
                                 "byte-order mark; save it as UTF-8");
    if (status) {
        free(*text);
        *text = NULL;
        return status;
    }
    (*text)[size] = '\0';
    size_t mark = ll_bom_length(*text);
    memmove(*text, *text + mark, size - mark + 1);
    return 0;
}
