/* Hash files and pot files: each hash prints as text that finds it again, each password survives a
 * pot file, and Notepad's copy holds the same hashes. */
#include "candidates/codec.h"
#include "hashes/load.h"
#include "hashes/pot.h"
#include "support.h"
#include "text/say.h"

struct password {
    uint32_t hash;
    size_t size;
    char text[AUDIT_MAX_PASSWORD_BYTES];
};

static int keep_password(void *context, uint32_t hash, const char *text, size_t size)
{
    struct password *password = context;
    password->hash = hash;
    password->size = size;
    memcpy(password->text, text, size);
    return 0;
}

static void check_pot(const struct audit_table *table, const uint8_t *data, size_t size)
{
    struct password read = {.hash = AUDIT_NO_HASH}, again = read;
    audit_pot_read(fuzz_file("pot", data, size), table, keep_password, &read);
    if (read.hash == AUDIT_NO_HASH)
        return;
    struct audit_pot pot;
    REQUIRE(!audit_pot_open(&pot, fuzz_file("pot", "", 0), table));
    REQUIRE(!audit_pot_add(&pot, read.hash, read.text, read.size) && !audit_pot_flush(&pot));
    REQUIRE(!audit_pot_read(pot.path, table, keep_password, &again));
    REQUIRE(again.hash == read.hash && again.size == read.size);
    REQUIRE(!memcmp(again.text, read.text, read.size));
    audit_pot_close(&pot);
}

static void check_table(const struct audit_table *table)
{
    for (uint32_t number = 0; number < table->hash_count; number++) {
        char text[AUDIT_MAX_HASH_TEXT];
        struct audit_hash parts[2];
        audit_table_print(table, number, text);
        REQUIRE(table->format->claims(text) && table->format->parse(text, parts) == 1);
        REQUIRE(audit_table_find(table, parts) == number);
    }
    for (uint32_t account = 0; account < table->account_count; account++)
        REQUIRE(table->accounts[account].hashes[0] < table->hash_count);
}

static int load(const void *data, size_t size, struct audit_hashes *hashes)
{
    *hashes = (struct audit_hashes){.loads_all = true, .keeps_lines = true};
    return audit_hashes_load(hashes, (const char *[]){fuzz_file("hashes", data, size)}, 1);
}

static void check_twin(const char *text, const struct audit_hashes *hashes)
{
    struct audit_hashes twin;
    REQUIRE(!load(text, strlen(text), &twin) && twin.refused == hashes->refused);
    for (int i = 0; i < AUDIT_FORMAT_COUNT; i++)
        REQUIRE(twin.tables[i].checksum == hashes->tables[i].checksum);
    audit_hashes_free(&twin);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct audit_hashes hashes;
    audit_say_nothing(true);
    int status = load(data, size, &hashes);
    for (int i = 0; !status && i < AUDIT_FORMAT_COUNT; i++) {
        check_table(&hashes.tables[i]);
        if (hashes.tables[i].hash_count)
            check_pot(&hashes.tables[i], data, size);
    }
    char *saved = fuzz_as_notepad(data, size);
    if (saved && !status)
        check_twin(saved, &hashes);
    free(saved);
    audit_hashes_free(&hashes);
    return 0;
}
