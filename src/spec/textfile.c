/* Text files as editors and spreadsheets save them. */
#include "spec/textfile.h"

#include "core/error.h"

#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* `text` has room for one byte more than the limit. Pages that stay untouched cost nothing. */
static int read_all(const char *path, size_t limit, char *text, size_t *size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return ll_fail(errno, "%s", strerror(errno));
    struct stat facts;
    *size = !fstat(fileno(file), &facts) && (size_t)facts.st_size > limit
                ? limit + 1
                : fread(text, 1, limit + 1, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return ll_fail(error, "%s", strerror(error));
    return *size > limit ? ll_fail(EFBIG, "it is larger than %zu MiB", limit >> 20) : 0;
}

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
    size_t size = 0;
    *text = malloc(limit + 1);
    int status = *text ? read_all(path, limit, *text, &size) : ll_fail(ENOMEM, "no memory");
    if (!status && size >= 2 && (!memcmp(*text, "\xff\xfe", 2) || !memcmp(*text, "\xfe\xff", 2)))
        status = from_utf16(text, &size);
    if (!status && memchr(*text, 0, size))
        status = ll_fail(EINVAL, "it is not a text file");
    if (status) {
        free(*text);
        *text = NULL;
        return status;
    }
    (*text)[size] = '\0';
    if (!strncmp(*text, "\xef\xbb\xbf", 3))
        memmove(*text, *text + 3, size - 2);
    return 0;
}
