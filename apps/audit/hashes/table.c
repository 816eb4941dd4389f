/* The accounts of one format, and their distinct hashes. */
#include "hashes/table.h"

#include "candidates/pattern.h"

#include <endian.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Until the table is finished, accounts point at these, in `bytes`. */
struct record {
    uint16_t salt_size, digest_size;
    uint8_t bytes[AUDIT_MAX_SALT + AUDIT_MAX_DIGEST];
} __attribute__((packed));

/* The key is the record's sizes and first bytes, which spares the sort most cache misses. */
struct entry {
    uint64_t key;
    uint32_t record, owner; /* owner: twice the account's number, plus the part's */
};

static int add_record(struct audit_table *table, const struct audit_hash *hash, uint32_t *offset)
{
    struct record record;
    record.salt_size = (uint16_t)hash->salt_size;
    record.digest_size = (uint16_t)hash->digest_size;
    memcpy(mempcpy(record.bytes, hash->salt, hash->salt_size), hash->digest, hash->digest_size);
    size_t size = offsetof(struct record, bytes) + hash->salt_size + hash->digest_size;
    return audit_arena_add(&table->bytes, &record, size, offset);
}

int audit_table_add(struct audit_table *table, uint32_t line, const char *login, const char *rest,
                    const struct audit_hash *parts, int part_count)
{
    struct audit_account account = {.line = line, .hashes = {AUDIT_NO_HASH, AUDIT_NO_HASH}};
    uint32_t after_login;
    int status = audit_reserve(&table->accounts, &table->account_capacity, table->account_count + 1,
                               sizeof account);
    if (status || (status = audit_arena_add(&table->text, login, strlen(login), &account.login)) ||
        (status = audit_arena_add(&table->text, rest, strlen(rest), &after_login)))
        return status;
    for (int part = 0; part < part_count; part++)
        if ((status = add_record(table, &parts[part], &account.hashes[part])))
            return status;
    table->accounts[table->account_count++] = account;
    return 0;
}

static const struct record *record_at(const char *records, uint32_t offset)
{
    return (const struct record *)(records + offset);
}

static uint64_t key_of(const struct record *record)
{
    uint64_t start = 0;
    memcpy(&start, record->bytes, MIN(record->salt_size + record->digest_size, 8));
    return (uint64_t)record->salt_size << 55 | (uint64_t)record->digest_size << 46 |
           be64toh(start) >> 18;
}

static int compare_entries(const void *left, const void *right, void *records)
{
    const struct entry *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    const struct record *record = record_at(records, a->record);
    return memcmp(record->bytes, record_at(records, b->record)->bytes,
                  record->salt_size + record->digest_size);
}

static int compare_salt(uint32_t salt_size, uint32_t digest_size, const uint8_t *salt,
                        const struct audit_targets *targets)
{
    if (salt_size != targets->salt_size)
        return salt_size < targets->salt_size ? -1 : 1;
    if (digest_size != targets->digest_size)
        return digest_size < targets->digest_size ? -1 : 1;
    return memcmp(salt, targets->salt, salt_size);
}

/* `end` is where the packed salts and digests have got to. */
static int add_hash(struct audit_table *table, const struct record *record, uint8_t **end)
{
    if (!table->salt_count || compare_salt(record->salt_size, record->digest_size, record->bytes,
                                           &table->salts[table->salt_count - 1].targets)) {
        if (audit_reserve(&table->salts, &table->salt_capacity, table->salt_count + 1,
                          sizeof *table->salts))
            return -ENOMEM;
        table->salts[table->salt_count++] =
            (struct audit_salt){{*end, *end + record->salt_size, record->salt_size,
                                 record->digest_size, 0, audit_new_edition()},
                                table->hash_count};
        *end = mempcpy(*end, record->bytes, record->salt_size);
    }
    *end = mempcpy(*end, record->bytes + record->salt_size, record->digest_size);
    table->salts[table->salt_count - 1].targets.count++;
    table->hash_count++;
    return 0;
}

static size_t list_entries(const struct audit_table *table, struct entry *entries)
{
    size_t count = 0;
    for (uint32_t owner = 0; owner < 2 * table->account_count; owner++) {
        uint32_t record = table->accounts[owner / 2].hashes[owner % 2];
        if (record != AUDIT_NO_HASH)
            entries[count++] =
                (struct entry){key_of(record_at(table->bytes.bytes, record)), record, owner};
    }
    return count;
}

/* Of the text, not of the salt's bytes, whose layout a later release may change. */
static void take_checksum(struct audit_table *table)
{
    for (uint32_t i = 0; i < table->salt_count; i++) {
        const struct audit_salt *salt = &table->salts[i];
        char text[AUDIT_MAX_HASH_TEXT];
        audit_table_print(table, salt->first, text);
        table->checksum +=
            audit_checksum(audit_checksum(0, text, strlen(text)), salt->targets.digests,
                           (size_t)salt->targets.count * salt->targets.digest_size);
    }
}

int audit_table_finish(struct audit_table *table)
{
    char *records = table->bytes.bytes;
    struct entry *entries = calloc(2 * (size_t)table->account_count + 1, sizeof *entries);
    if (!entries)
        return audit_no_memory();
    size_t count = list_entries(table, entries);
    qsort_r(entries, count, sizeof *entries, compare_entries, records);
    table->bytes.bytes = malloc(table->bytes.size + 1);
    uint8_t *end = (uint8_t *)table->bytes.bytes;
    int status = end ? 0 : audit_no_memory();
    for (size_t i = 0; i < count && !status; i++) {
        if (!i || compare_entries(&entries[i - 1], &entries[i], records))
            status = add_hash(table, record_at(records, entries[i].record), &end);
        table->accounts[entries[i].owner / 2].hashes[entries[i].owner % 2] = table->hash_count - 1;
    }
    free(entries);
    free(records);
    if (!status)
        take_checksum(table);
    return status;
}

void audit_table_free(struct audit_table *table)
{
    free(table->text.bytes);
    free(table->bytes.bytes);
    free(table->accounts);
    free(table->salts);
    *table = (struct audit_table){.format = table->format};
}

static int compare_to_salt(const void *key, const void *salt)
{
    const struct audit_hash *hash = key;
    return compare_salt(hash->salt_size, hash->digest_size, hash->salt,
                        &((const struct audit_salt *)salt)->targets);
}

static int compare_to_digest(const void *key, const void *digest)
{
    const struct audit_hash *hash = key;
    return memcmp(hash->digest, digest, hash->digest_size);
}

uint32_t audit_table_find(const struct audit_table *table, const struct audit_hash *hash)
{
    if (!table->salt_count)
        return AUDIT_NO_HASH;
    const struct audit_salt *salt =
        bsearch(hash, table->salts, table->salt_count, sizeof *salt, compare_to_salt);
    const uint8_t *digest = salt ? bsearch(hash, salt->targets.digests, salt->targets.count,
                                           hash->digest_size, compare_to_digest)
                                 : NULL;
    if (!digest)
        return AUDIT_NO_HASH;
    return salt->first + (uint32_t)((size_t)(digest - salt->targets.digests) / hash->digest_size);
}

uint32_t audit_table_salt_of(const struct audit_table *table, uint32_t number)
{
    uint32_t low = 0, high = table->salt_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(table->salts[middle].first <= number ? &low : &high) = middle;
    }
    return low;
}

void audit_hash_with_salt(const struct audit_targets *targets, struct audit_hash *hash)
{
    hash->salt_size = targets->salt_size;
    hash->digest_size = targets->digest_size;
    memcpy(hash->salt, targets->salt, targets->salt_size);
}

void audit_table_hash(const struct audit_table *table, uint32_t number, struct audit_hash *hash)
{
    const struct audit_salt *salt = &table->salts[audit_table_salt_of(table, number)];
    audit_hash_with_salt(&salt->targets, hash);
    memcpy(hash->digest, salt->targets.digests + (size_t)(number - salt->first) * hash->digest_size,
           hash->digest_size);
}

void audit_table_print(const struct audit_table *table, uint32_t number,
                       char text[AUDIT_MAX_HASH_TEXT])
{
    struct audit_hash hash;
    audit_table_hash(table, number, &hash);
    table->format->print(&hash, text);
}

const char *audit_account_login(const struct audit_table *table, uint32_t account)
{
    return table->text.bytes + table->accounts[account].login;
}

const char *audit_account_rest(const struct audit_table *table, uint32_t account)
{
    return strchr(audit_account_login(table, account), 0) + 1;
}
