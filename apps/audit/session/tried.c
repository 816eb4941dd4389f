/* The sets of hashes that searches tried. A file is a line with its version, and then the checksum
 * of each hash's text, in 8 bytes with the lowest first. Its name is the checksum of those. */
#include "session/tried.h"

#include "support/files.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FOLDER ".tried"
#define HEAD "lull tried 1   \n"

enum { HEAD_WORDS = 2, WORDS_AT_ONCE = 4096 };

/* An open-addressed table, at most half full. */
struct audit_tried {
    uint32_t hash_count;
    int bits;
    struct slot {
        uint64_t print;
        uint32_t hash; /* plus 1 */
    } slots[];
};

static uint64_t print_of(const struct audit_table *table, uint32_t hash)
{
    char text[AUDIT_MAX_HASH_TEXT];
    audit_table_print(table, hash, text);
    return htole64(audit_checksum(0, text, strlen(text)));
}

static int path_of(const char *pot, uint64_t name, char path[PATH_MAX])
{
    char end[64];
    snprintf(end, sizeof end, FOLDER "/%016" PRIx64, name);
    return audit_join_path(pot, end, path);
}

static int store(const char *pot, uint64_t name, const uint64_t *words, size_t size)
{
    char path[PATH_MAX];
    int status = audit_join_path(pot, FOLDER, path);
    if (status)
        return status;
    mkdir(path, 0700); /* writing the file reports any failure */
    struct stat file;
    if ((status = path_of(pot, name, path)) || (!stat(path, &file) && (size_t)file.st_size == size))
        return status;
    return audit_replace_file(path, words, size);
}

int audit_tried_write(const char *pot, const struct audit_table *table, const bool *is_known,
                      const bool *is_left_out, uint64_t *name)
{
    uint64_t *words = calloc((size_t)table->hash_count + HEAD_WORDS, sizeof *words);
    if (!words)
        return audit_no_memory();
    memcpy(words, HEAD, HEAD_WORDS * sizeof *words);
    size_t count = HEAD_WORDS;
    for (uint32_t hash = 0; hash < table->hash_count; hash++)
        if (!is_known[hash] && !is_left_out[audit_table_salt_of(table, hash)])
            words[count++] = print_of(table, hash);
    *name = audit_checksum(0, words + HEAD_WORDS, (count - HEAD_WORDS) * sizeof *words);
    int status = count > HEAD_WORDS ? store(pot, *name, words, count * sizeof *words) : 0;
    free(words);
    return status;
}

/* Where the print is, or would go. */
static size_t slot_of(const struct audit_tried *self, uint64_t print)
{
    size_t at = print * UINT64_C(0x9e3779b97f4a7c15) >> (64 - self->bits);
    while (self->slots[at].hash && self->slots[at].print != print)
        at = (at + 1) & (((size_t)1 << self->bits) - 1);
    return at;
}

int audit_tried_open(const struct audit_table *table, struct audit_tried **tried)
{
    int bits = 1;
    while ((size_t)1 << bits < 2 * (size_t)table->hash_count)
        bits++;
    struct audit_tried *self = *tried = calloc(1, sizeof *self + (sizeof *self->slots << bits));
    if (!self)
        return audit_no_memory();
    self->hash_count = table->hash_count;
    self->bits = bits;
    for (uint32_t hash = 0; hash < table->hash_count; hash++) {
        uint64_t print = print_of(table, hash);
        self->slots[slot_of(self, print)] = (struct slot){print, hash + 1};
    }
    return 0;
}

void audit_tried_close(struct audit_tried *tried)
{
    free(tried);
}

void audit_tried_read(const struct audit_tried *self, const char *pot, uint64_t name, bool *is_in)
{
    char path[PATH_MAX];
    memset(is_in, 0, self->hash_count);
    FILE *file = path_of(pot, name, path) ? NULL : fopen(path, "rbe");
    if (!file)
        return;
    uint64_t words[WORDS_AT_ONCE];
    bool is_ours = fread(words, sizeof *words, HEAD_WORDS, file) == HEAD_WORDS &&
                   !memcmp(words, HEAD, HEAD_WORDS * sizeof *words);
    for (size_t count; is_ours && (count = fread(words, sizeof *words, WORDS_AT_ONCE, file));)
        for (size_t i = 0; i < count; i++) {
            uint32_t hash = self->slots[slot_of(self, words[i])].hash;
            if (hash)
                is_in[hash - 1] = true;
        }
    fclose(file);
}
