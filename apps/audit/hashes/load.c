/* Reads hash files. */
#include "hashes/load.h"

#include "hashes/spellings.h"
#include "text/lines.h"
#include "text/say.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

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

static int add_lacking(struct loader *self, enum audit_lack lack, const char *reason)
{
    struct audit_hashes *hashes = self->hashes;
    hashes->locked += lack != AUDIT_UNREADABLE;
    if (!hashes->loads_all)
        return 0;
    return audit_table_add(&hashes->lacking[lack], hashes->line_count - 1, self->login, reason,
                           NULL, 0);
}

static int refuse(struct loader *self, const char *cause)
{
    char reason[1024];
    snprintf(reason, sizeof reason, "%s, line %" PRIu64 ": %s", self->path, self->line, cause);
    if (++self->hashes->refused <= MOST_WARNINGS)
        audit_say("Warning: %s", reason);
    return add_lacking(self, AUDIT_UNREADABLE, reason);
}

static int add_hash(struct loader *self, int index, const char *text)
{
    struct audit_hashes *hashes = self->hashes;
    struct audit_table *table = &hashes->tables[index];
    if (hashes->wanted && !hashes->loads_all && hashes->wanted != table->format) {
        hashes->met[index]++;
        return 0;
    }
    struct audit_hash parts[2];
    int count = table->format->parse(text, parts);
    if (count < 0)
        return refuse(self, audit_error());
    hashes->met[index]++;
    if (!hashes->first)
        hashes->first = table;
    return audit_table_add(table, hashes->line_count - 1, self->login, self->rest, parts, count);
}

static int add_unprotected(struct loader *self)
{
    struct audit_hashes *hashes = self->hashes;
    return audit_table_add(&hashes->unprotected, hashes->line_count - 1, self->login, self->rest,
                           NULL, 0);
}

static bool is_hex_hash(const char *text)
{
    size_t size = 0;
    while (isxdigit((uint8_t)text[size]))
        size++;
    return size == HEX_HASH && !text[size];
}

static bool is_no_lm(const char *text)
{
    return !strcasecmp(text, AUDIT_NO_LM);
}

static int find_format(const struct audit_hashes *hashes, const char *text)
{
    /* The format asked for settles what bare hex is; a tag speaks for itself. */
    if (hashes->wanted && *text != '$' && hashes->wanted->claims(text))
        return audit_format_index(hashes->wanted);
    for (int index = 0; index < AUDIT_FORMAT_COUNT; index++)
        if (audit_formats[index]->claims(text))
            return index;
    return NO_FORMAT;
}

static int add_field(struct loader *self, const char *field)
{
    struct audit_hashes *hashes = self->hashes;
    if (!*field)
        return add_unprotected(self);
    char room[AUDIT_MAX_HASH_TEXT];
    const char *text = field;
    if (audit_respell(&text, room))
        return refuse(self, audit_error());
    if (*text == '*' || *text == '!')
        return add_lacking(self, AUDIT_LOCKED, "the account is locked");
    if (!strcmp(text, "x"))
        return add_lacking(self, AUDIT_SHADOWED, "its hash is in another file, such as shadow");
    if (is_no_lm(text))
        return add_lacking(self, AUDIT_UNREADABLE,
                           "it has only what Windows stores for no LM hash");
    int index = find_format(hashes, text);
    if (index == NO_FORMAT)
        return refuse(self, UNKNOWN_FORMAT);
    hashes->bare_hex += is_hex_hash(field);
    hashes->bare_halves += audit_formats[index] == &audit_lm && strlen(field) == HEX_HASH / 2;
    hashes->differs_from_version_1 |= text != field;
    return add_hash(self, index, text);
}

static bool is_absent(const char *field)
{
    return !*field || *field == '*' || !strncasecmp(field, "NO PASSWORD", 11) ||
           strspn(field, "X") == HEX_HASH;
}

static int add_pwdump(struct loader *self, const char *lm, const char *nt)
{
    bool has_lm = !is_absent(lm) && !is_no_lm(lm);
    if (is_absent(nt) && !has_lm)
        return add_field(self, toupper((uint8_t)*nt) == 'N' ? "" : is_no_lm(lm) ? lm : "*");
    int status = has_lm ? add_hash(self, audit_format_index(&audit_lm), lm) : 0;
    return status || is_absent(nt) ? status : add_hash(self, audit_format_index(&audit_nt), nt);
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
    if (is_absent(fields[1]) && is_hex_hash(fields[2]) && !*fields[3] && !is_no_lm(fields[2]))
        return 1;
    if (!*fields[1])
        return is_hex_hash(fields[2]) || is_hex_hash(fields[3]) ? 2 : 0;
    bool has_hash = strlen(fields[2]) > HEX_HASH / 2 || strlen(fields[3]) > HEX_HASH / 2;
    return has_hash && strlen(fields[1]) < HEX_HASH / 2 && is_number_or_empty(fields[1]) ? 2 : 0;
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (char *end = strchr(text, 0); end > text && isblank((uint8_t)end[-1]);)
        *--end = 0;
    return text;
}

/* Splits a copy of the line. Fields that it lacks are empty; `ends` point into the line itself. */
static void split(struct loader *self, const char *line, const char *fields[FIELDS],
                  const char *ends[FIELDS])
{
    memcpy(self->copy, line, strlen(line) + 1);
    const char *start = line;
    for (int i = 0; i < FIELDS; i++) {
        ends[i] = audit_spelling_end(start + strspn(start, " \t"));
        self->copy[ends[i] - line] = 0;
        fields[i] = trim(self->copy + (start - line));
        start = ends[i] + (*ends[i] != 0);
    }
}

static int add_account(struct loader *self, const char *line)
{
    const char *fields[FIELDS], *ends[FIELDS];
    split(self, line, fields, ends);
    /* Colons after a lone hash must not make a login of it, nor must one that cannot be read pass
     * for a login with no password. */
    if (!*ends[0] ||
        (!ends[0][strspn(ends[0], ":")] && strlen(fields[0]) >= HEX_HASH &&
         (find_format(self->hashes, fields[0]) != NO_FORMAT || strpbrk(fields[0], "${:"))))
        return add_field(self, fields[0]);
    self->login = fields[0];
    int lm = lm_field(fields);
    if (self->hashes->keeps_lines)
        self->rest = ends[!lm];
    self->hashes->differs_from_version_1 |= lm == 1 && !is_hex_hash(fields[1]);
    if (lm == 2 && !*ends[2] && is_hex_hash(fields[2])) { /* nothing shows which hash this is */
        self->hashes->differs_from_version_1 = true;
        return add_field(self, fields[2]);
    }
    if (lm)
        return add_pwdump(self, fields[lm], fields[lm + 1]);
    /* In passwd and shadow, a number follows an empty password. */
    if (!*fields[1] && !is_number_or_empty(fields[2]))
        return refuse(self, UNKNOWN_FORMAT);
    return add_field(self, fields[1]);
}

static int add_line(struct loader *self, const struct audit_line *line)
{
    self->line = line->number;
    self->login = "?";
    self->rest = "";
    const char *damage = line->too_long ? "longer than the limit of 65,536 bytes"
                         : strlen(line->text) != line->size ? "it holds NUL bytes"
                                                            : NULL;
    const char *whole = trim(line->text);
    if (!damage && (!*whole || *whole == '#'))
        return 0;
    if (!++self->hashes->line_count)
        return audit_fail(EFBIG, "the hash files have more than 2^32 lines");
    return damage ? refuse(self, damage) : add_account(self, whole);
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
        if (hashes->refused >= HOPELESS_LINES && !hashes->first && !audit_lines_progress(lines))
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
    for (int lack = 0; lack < AUDIT_LACKS; lack++)
        audit_table_free(&hashes->lacking[lack]);
}

void audit_hashes_guesses(const struct audit_hashes *hashes, const char *guesses[3])
{
    if (!hashes->wanted && hashes->bare_hex)
        *guesses++ = "bare 32-digit hex was taken for NT. It may be MD5, which lull-audit cannot "
                     "test, or LM, for which give --format=LM";
    if (!hashes->wanted && hashes->bare_halves)
        *guesses++ = "bare 16-digit hex was taken for half an LM hash. It may be old MySQL's, "
                     "which lull-audit cannot test";
    *guesses = NULL;
}

int audit_hashes_explain(const struct audit_hashes *hashes)
{
    const struct audit_format *wanted = hashes->wanted;
    const char *guesses[3];
    audit_hashes_guesses(hashes, guesses);
    for (const char **guess = guesses; *guess; guess++)
        audit_say("Note: %s", *guess);
    for (int index = 0; index < AUDIT_FORMAT_COUNT && wanted; index++) {
        uint64_t count = hashes->met[index];
        if (count && audit_formats[index] != wanted)
            audit_say("Note: --format=%s leaves out %" PRIu64 " %s hash%s", wanted->name, count,
                      audit_formats[index]->name, audit_plural(count, "es"));
    }
    if (hashes->first)
        return 0;
    return audit_fail(
        ENODATA, "no %s hashes loaded%s", wanted ? wanted->name : "password",
        hashes->locked && !hashes->refused && !wanted
            ? "; the accounts are locked, or their hashes are in another file, such as shadow"
            : "");
}
