/* Reads hash files. */
#include "hashes/load.h"

#include "text/lines.h"
#include "text/say.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define EMPTY_LM "aad3b435b51404eeaad3b435b51404ee"
#define UNKNOWN_FORMAT "no hash of a known format; see --list=formats"

enum { FIELDS = 4, MOST_WARNINGS = 20, HOPELESS_LINES = 1000000, HEX_HASH = 32, NO_FORMAT = -1 };

struct loader {
    struct audit_hashes *hashes;
    const char *path;
    uint64_t line;
    const char *login, *rest;
    char copy[AUDIT_MAX_LINE + 1];
};

bool audit_hash_is_empty(const struct audit_format *format, const struct audit_hash *hash)
{
    struct audit_hash empty = *hash;
    const uint16_t none[1] = {0};
    return !format->slow && !format->compute(&empty, none, 0) &&
           !memcmp(empty.digest, hash->digest, hash->digest_size);
}

static int refuse(struct loader *self, const char *cause)
{
    if (++self->hashes->refused <= MOST_WARNINGS)
        audit_say("Warning: %s, line %" PRIu64 ": %s", self->path, self->line, cause);
    return 0;
}

static int index_of(const struct audit_format *format)
{
    int index = 0;
    while (audit_formats[index] != format)
        index++;
    return index;
}

static int add_hash(struct loader *self, int index, const char *text)
{
    struct audit_hashes *hashes = self->hashes;
    struct audit_table *table = &hashes->tables[index];
    /* Windows stores this in place of an LM hash, so it is no reason to choose LM. */
    bool is_filler = !strcasecmp(text, EMPTY_LM);
    if (hashes->wanted && !hashes->loads_all ? hashes->wanted != table->format : is_filler) {
        hashes->met[index] += !is_filler;
        return 0;
    }
    struct audit_hash parts[2];
    int count = table->format->parse(text, parts);
    if (count < 0)
        return refuse(self, audit_error());
    if (count == 2 && !strcasecmp(strchr(text, 0) - HEX_HASH / 2, &EMPTY_LM[HEX_HASH / 2]))
        count = 1;
    hashes->met[index]++;
    if (!hashes->chosen)
        hashes->chosen = table;
    return audit_table_add(table, self->login, self->rest, parts, count);
}

static int add_unprotected(struct loader *self)
{
    return audit_table_add(&self->hashes->unprotected, self->login, self->rest, NULL, 0);
}

static bool is_hex_hash(const char *text)
{
    size_t size = 0;
    while (isxdigit((uint8_t)text[size]))
        size++;
    return size == HEX_HASH && !text[size];
}

static int find_format(const struct audit_hashes *hashes, const char *text)
{
    if (hashes->wanted && hashes->wanted->claims(text))
        return index_of(hashes->wanted);
    if (!strcasecmp(text, EMPTY_LM))
        return index_of(&audit_lm);
    for (int index = 0; index < AUDIT_FORMAT_COUNT; index++)
        if (audit_formats[index]->claims(text))
            return index;
    return NO_FORMAT;
}

static int add_field(struct loader *self, const char *text)
{
    if (!*text)
        return add_unprotected(self);
    if (*text == '*' || *text == '!' || !strcmp(text, "x")) {
        self->hashes->locked++;
        return 0;
    }
    int index = find_format(self->hashes, text);
    if (index == NO_FORMAT)
        return refuse(self, UNKNOWN_FORMAT);
    self->hashes->bare_hex += is_hex_hash(text);
    return add_hash(self, index, text);
}

static bool is_absent(const char *field)
{
    return !*field || *field == '*' || !strncasecmp(field, "NO PASSWORD", 11) ||
           strspn(field, "X") == HEX_HASH;
}

static int add_pwdump(struct loader *self, const char *lm, const char *nt)
{
    bool has_none = toupper((uint8_t)*nt) == 'N';
    if (is_absent(nt) && (is_absent(lm) || (has_none && !strcasecmp(lm, EMPTY_LM))))
        return add_field(self, has_none ? "" : "*");
    int status = is_absent(lm) ? 0 : add_hash(self, index_of(&audit_lm), lm);
    return status || is_absent(nt) ? status : add_hash(self, index_of(&audit_nt), nt);
}

static bool is_number_or_empty(const char *text)
{
    return !text[strspn(text, "0123456789")];
}

/* Which field of a pwdump line has the LM hash, before the NT hash; 0 for any other line. */
static int lm_field(const char *const fields[FIELDS])
{
    if (is_hex_hash(fields[1]) && is_hex_hash(fields[2]))
        return 1;
    if (!*fields[1])
        return is_hex_hash(fields[2]) || is_hex_hash(fields[3]) ? 2 : 0;
    bool has_hash = strlen(fields[2]) > HEX_HASH / 2 || strlen(fields[3]) > HEX_HASH / 2;
    return has_hash && is_number_or_empty(fields[1]) ? 2 : 0;
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (char *end = strchr(text, 0); end > text && isblank((uint8_t)end[-1]);)
        *--end = 0;
    return text;
}

static int add_line(struct loader *self, const struct audit_line *line)
{
    self->line = line->number;
    if (line->too_long)
        return refuse(self, "longer than the limit of 65,536 bytes");
    if (strlen(line->text) != line->size)
        return refuse(self, "it holds NUL bytes");
    const char *whole = trim(line->text);
    if (!*whole || *whole == '#')
        return 0;
    char *left = memcpy(self->copy, whole, strlen(whole) + 1);
    const char *fields[FIELDS], *after_login = strchr(whole, ':');
    for (int i = 0; i < FIELDS; i++)
        fields[i] = left ? trim(strsep(&left, ":")) : "";
    /* Colons after a lone hash must not make a login of it. */
    bool is_bare =
        !after_login || (!after_login[strspn(after_login, ":")] && strlen(fields[0]) >= HEX_HASH &&
                         find_format(self->hashes, fields[0]) != NO_FORMAT);
    self->login = is_bare ? "?" : fields[0];
    self->rest = "";
    if (is_bare)
        return add_field(self, fields[0]);
    int lm = lm_field(fields);
    if (self->hashes->keeps_lines)
        self->rest = lm ? after_login : strchrnul(after_login + 1, ':');
    if (lm)
        return add_pwdump(self, fields[lm], fields[lm + 1]);
    /* In passwd and shadow, a number follows an empty password. */
    if (!*fields[1] && !is_number_or_empty(fields[2]))
        return refuse(self, UNKNOWN_FORMAT);
    return add_field(self, fields[1]);
}

static int load_file(struct audit_hashes *hashes, const char *path)
{
    struct loader self = {.hashes = hashes, .path = path};
    struct audit_lines *lines = NULL;
    struct audit_line line;
    int status = audit_lines_open(
        (struct audit_source){path, hashes->encoding, .option = "--hash-encoding"}, &lines);
    while (!status && (status = audit_lines_next(lines, &line)) > 0) {
        status = add_line(&self, &line);
        /* A file comes to its end; a pipe or a device need not. */
        if (hashes->refused >= HOPELESS_LINES && !hashes->chosen && !audit_lines_progress(lines))
            status = audit_fail(EINVAL, "gave up on %s: no hash in 1,000,000 lines", path);
    }
    audit_lines_close(lines);
    return status;
}

int audit_hashes_load(struct audit_hashes *hashes, const char *const *paths, size_t count)
{
    for (int index = 0; index < AUDIT_FORMAT_COUNT; index++)
        hashes->tables[index].format = audit_formats[index];
    int status = 0;
    for (size_t i = 0; i < count && !status; i++)
        status = load_file(hashes, paths[i]);
    if (hashes->refused > MOST_WARNINGS)
        audit_say("Warning: refused %" PRIu64 " lines in all", hashes->refused);
    for (int index = 0; index < AUDIT_FORMAT_COUNT && !status; index++)
        status = audit_table_finish(&hashes->tables[index]);
    return status;
}

void audit_hashes_free(struct audit_hashes *hashes)
{
    for (int index = 0; index < AUDIT_FORMAT_COUNT; index++)
        audit_table_free(&hashes->tables[index]);
    audit_table_free(&hashes->unprotected);
}

int audit_hashes_explain(const struct audit_hashes *hashes)
{
    const struct audit_format *chosen = hashes->chosen ? hashes->chosen->format : hashes->wanted;
    if (!hashes->wanted && hashes->bare_hex)
        audit_say("Note: took bare 32-digit hex as NT; use --format=LM if it is LM");
    for (int index = 0; index < AUDIT_FORMAT_COUNT; index++) {
        uint64_t count = hashes->met[index];
        const char *name = audit_formats[index]->name;
        if (count && chosen && audit_formats[index] != chosen)
            audit_say("Note: chose the format %s, but also saw %" PRIu64 " %s hash%s; use "
                      "--format=%s for that format",
                      chosen->name, count, name, audit_plural(count, "es"), name);
    }
    if (hashes->chosen)
        return 0;
    return audit_fail(ENODATA, "no %s hashes loaded%s", chosen ? chosen->name : "password",
                      hashes->locked ? "; the accounts are locked, or their hashes are in another "
                                       "file, such as shadow"
                                     : "");
}
