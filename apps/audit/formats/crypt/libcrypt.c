/* The calls into the system's libcrypt. */
#include "formats/crypt/crypt.h"
#include "support/library.h"

#include <crypt.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* What crypt_checksalt() says of a method that is unknown or turned off. */
enum { SALT_INVALID = 1, METHOD_DISABLED = 2 };

static bool is_loaded;
static char *(*hash_with)(const char *password, const char *setting, struct crypt_data *data);
static int (*check_salt)(const char *setting); /* only libxcrypt has it */

static void load_once(void)
{
    static const char *const files[] = {"libcrypt.so.1", "libcrypt.so.2", NULL};
    is_loaded = audit_library_load(files, (struct audit_function[]){{"crypt_r", &hash_with}, {0}});
    audit_library_load(files, (struct audit_function[]){{"crypt_checksalt", &check_salt}, {0}});
}

static int load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return is_loaded ? 0 : audit_fail(ENOTSUP, "this host has no libcrypt.so.1, which crypt needs");
}

int audit_libcrypt_check(const char *text)
{
    int status = load();
    if (status)
        return status;
    int verdict = check_salt ? check_salt(text) : 0;
    if (verdict == SALT_INVALID || verdict == METHOD_DISABLED)
        return audit_fail(EINVAL, "no hash of a known format, nor one that this host's libcrypt "
                                  "takes; see --list=formats");
    return 0;
}

/* glibc's own libcrypt wants four times the room of libxcrypt, whose header this may be. */
int audit_libcrypt_open(struct crypt_data **data)
{
    int status = load();
    if (status)
        return status;
    return (*data = calloc(5, sizeof **data)) ? 0 : audit_no_memory();
}

int audit_libcrypt_hash(struct crypt_data *data, const struct audit_targets *targets,
                        const struct audit_password *password, uint8_t *digest)
{
    size_t salt_size = targets->salt_size, digest_size = targets->digest_size;
    memset(digest, 0, digest_size);
    if (memchr(password->bytes, 0, password->length))
        return 0; /* it would pass for the password that ends there */

    /* SunMD5 and bigcrypt hash otherwise when nothing follows the salt. */
    char phrase[AUDIT_MAX_LENGTH + 1], setting[AUDIT_MAX_SALT + AUDIT_MAX_DIGEST + 1];
    *(char *)mempcpy(phrase, password->bytes, password->length) = 0;
    memset(mempcpy(setting, targets->salt, salt_size), '.', digest_size);
    setting[salt_size + digest_size] = 0;

    errno = 0;
    const char *text = hash_with(phrase, setting, data);
    if (!text || *text == '*')
        return audit_fail(EDOM, "libcrypt refuses the salt or the costs in %.*s: %s",
                          (int)salt_size, setting, strerror(errno ? errno : EINVAL));
    bool fits = strlen(text) == salt_size + digest_size;
    bool grows_with_password = *setting != '$' && *setting != '_'; /* bigcrypt */
    if (strncmp(text, setting, salt_size) != 0 || (!fits && !grows_with_password))
        return audit_fail(EDOM, "libcrypt writes no hash like the one that starts with %.*s",
                          (int)salt_size, setting);
    if (fits)
        memcpy(digest, text + salt_size, digest_size);
    return 0;
}
