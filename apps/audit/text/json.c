/* JSON that holds users' text. */
#include "text/json.h"

#include "support/array.h"
#include "text/quote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 16 << 20 };

json_t *audit_json_bytes(const char *bytes, size_t size)
{
    char *quoted = malloc(AUDIT_QUOTED_SIZE(size));
    if (!quoted)
        return NULL;
    audit_quote_for_display(bytes, size, quoted);
    json_t *value = json_string(quoted);
    free(quoted);
    return value;
}

json_t *audit_json_text(const char *text)
{
    return text ? audit_json_bytes(text, strlen(text)) : json_null();
}

char *audit_json_read_text(const json_t *value)
{
    char *text = json_is_string(value) ? strdup(json_string_value(value)) : NULL;
    if (text)
        text[audit_unquote(text, strlen(text))] = 0;
    return text;
}

json_t *audit_json_checksum(uint64_t sum)
{
    return json_sprintf("%016" PRIx64, sum);
}

uint64_t audit_json_read_checksum(const json_t *value)
{
    return json_is_string(value) ? strtoull(json_string_value(value), NULL, 16) : 0;
}

struct source {
    FILE *file;
    size_t size;
};

/* Stops early at the limit, which `size` then shows. */
static size_t read_some(void *buffer, size_t room, void *context)
{
    struct source *source = context;
    size_t got = source->size > LARGEST_FILE ? 0 : fread(buffer, 1, room, source->file);
    source->size += got;
    return got;
}

int audit_json_load(const char *path, json_t **root)
{
    struct source source = {fopen(path, "rbe"), 0};
    struct stat facts;
    *root = NULL;
    if (!source.file)
        return audit_fail(ENOENT, "%s", strerror(errno));
    if (!fstat(fileno(source.file), &facts) && facts.st_size > LARGEST_FILE)
        source.size = (size_t)facts.st_size;
    json_t *loaded = json_load_callback(read_some, &source, 0, NULL);
    fclose(source.file);
    if (source.size > LARGEST_FILE) {
        json_decref(loaded);
        return audit_fail(EFBIG, "%s is larger than the limit of %d MiB", path, LARGEST_FILE >> 20);
    }
    *root = loaded;
    return 0;
}

int audit_json_print(FILE *out, json_t *document)
{
    if (!document)
        return audit_no_memory();
    json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(document);
    putc('\n', out);
    return 0;
}
