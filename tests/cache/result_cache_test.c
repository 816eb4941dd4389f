/* The cache of results, on real files and between real processes. */
#include "scratch_cache.h"

#include "lib/cache/room.h"

#include <errno.h>
#include <fcntl.h>
#include <lull/cache.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct lull_cache_key key = {sizeof key, "test 1", .kernel = 7, .problem = "a"};

/* 0 only if the record is there and has this text. */
static int find(const struct lull_cache_key *which, const char *text)
{
    void *data;
    size_t bytes;
    int status = lull_cache_get(which, &data, &bytes);
    if (!status && (bytes != strlen(text) || strcmp(data, text) != 0))
        status = 1;
    free(data);
    return status;
}

TEST(keeps_a_record_for_its_key_alone)
{
    struct lull_device_info device = {sizeof device, .id = "cuda:0", .name = "Card", .driver = "1"};
    struct lull_cache_key mine = key;
    mine.device = &device;
    assert_int_equal(lull_cache_put(&mine, "one", 3), 0);
    device.id[5] = '1';
    assert_int_equal(find(&mine, "one"), 0);
    device.driver[0] = '2';
    assert_int_equal(find(&mine, "one"), -ENOENT);
    assert_int_equal(lull_cache_put(&mine, NULL, 0), 0);
    assert_int_equal(find(&mine, ""), 0);
    assert_int_equal(lull_cache_remove(&mine), 0);
    assert_int_equal(find(&mine, ""), -ENOENT);
}

TEST(sets_a_broken_record_aside)
{
    for (long place = 0; place < 100; place++) {
        assert_int_equal(lull_cache_put(&key, "some result", 11), 0);
        const char *path = only_file("results/*.v1");
        if (place % 2) {
            assert_int_equal(truncate(path, place - 1), 0);
        } else {
            FILE *file = fopen(path, "r+");
            assert_true(file && !fseek(file, place, SEEK_SET) && fputc('~', file) && !fclose(file));
        }
        assert_int_equal(find(&key, "some result"), -EBADMSG);
        assert_mentions(lull_error(), only_file("results/*.broken"));
        assert_int_equal(find(&key, "some result"), -ENOENT);
    }
}

static bool sees_whole_records(int mark)
{
    static char record[50000];
    bool whole = true;
    memset(record, mark, sizeof record);
    for (int i = 0; whole && i < 100; i++) {
        void *data = NULL;
        size_t bytes;
        whole = !lull_cache_put(&key, record, sizeof record) &&
                !lull_cache_get(&key, &data, &bytes) && bytes == sizeof record &&
                !memcmp(data, (char *)data + 1, bytes - 1);
        free(data);
    }
    return whole;
}

TEST(is_safe_between_processes)
{
    for (int mark = 'a'; mark <= 'd'; mark++)
        if (!fork())
            _exit(!sees_whole_records(mark));
    for (int i = 0, status; i < 4; i++)
        assert_true(wait(&status) > 0 && !status);
}

TEST(refuses_what_it_cannot_keep)
{
    assert_int_equal(lull_cache_put(&key, "", LULL_CACHE_MAX_BYTES + 1), -EFBIG);
    assert_int_equal(lull_cache_put(&(struct lull_cache_key){.size = sizeof key}, "", 0), -EINVAL);
    setenv("LULL_CACHE", "off", 1);
    assert_int_equal(lull_cache_put(&key, "", 0), -ENOENT);
}

TEST(a_full_folder_loses_nothing_and_takes_no_new_record)
{
    char path[PATH_MAX];
    struct lull_cache_key other = key;
    other.problem = "b";
    assert_int_equal(lull_cache_put(&key, "old", 3), 0);
    snprintf(path, sizeof path, "%s/results/sparse", cache_folder);
    int fd = creat(path, 0600);
    assert_true(fd >= 0 && !ftruncate(fd, LL_CACHE_FOLDER_BYTES) && !close(fd));

    assert_int_equal(lull_cache_put(&other, "new", 3), -EDQUOT);
    assert_mentions(lull_error(), cache_folder);
    assert_int_equal(find(&key, "old"), 0);
    assert_int_equal(lull_cache_put(&key, "newer", 5), 0);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(lull_cache_put(&other, "new", 3), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CACHE_TEST(keeps_a_record_for_its_key_alone),
        CACHE_TEST(sets_a_broken_record_aside),
        CACHE_TEST(is_safe_between_processes),
        CACHE_TEST(refuses_what_it_cannot_keep),
        CACHE_TEST(a_full_folder_loses_nothing_and_takes_no_new_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
