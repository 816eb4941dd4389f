/* Where settings come from: the site's file, the user's, then the environment. */
#ifndef LULL_ENGINE_CONFIG_H
#define LULL_ENGINE_CONFIG_H

#include "base/kept.h"
#include "base/program.h"
#include "engine/settings.h"

#define LL_CONFIG_VARIABLE "LULL_CONFIG"
#define LL_SITE_VARIABLE "LULL_SITE_CONFIG"
enum { LL_CONFIG_MAX_BYTES = 65536 };

/* Each beats those before it. */
enum ll_source { LL_FROM_DEFAULT, LL_FROM_SITE, LL_FROM_USER, LL_FROM_VARIABLE, LL_FROM_FLAG };

/* The settings for one program. */
struct ll_config {
    struct ll_program program;
    struct ll_settings settings;
    enum ll_source source[LL_SETTING_COUNT];
    bool in_users_rule[LL_SETTING_COUNT]; /* so another program may get another value */
    const char *chosen_file;              /* the user's, if it is not the usual one */
    struct ll_kept site_fault;            /* which is no error: a user could not mend it */
};

/* The defaults. */
void ll_config_start(struct ll_config *config, struct ll_program program);

int ll_config_assign(struct ll_config *config, enum ll_setting_id id, const char *text,
                     enum ll_source source);

/* Applies the "name = value" lines of `text`, which it cuts up; those under a "[PROGRAM...]"
 * heading only if it names the program. Good lines apply even when others are bad; the first bad
 * one is reported, with `path`. */
int ll_config_parse(struct ll_config *config, char *text, const char *path, enum ll_source source);

/* Everything but flags. The user's file is `path` if not NULL, else $LULL_CONFIG, else lull/config
 * under the user's configuration folder, which may be absent. On an error, `config` still holds
 * everything that was valid. */
int ll_config_load(struct ll_config *config, struct ll_program program, const char *path);

/* Returns -ENOENT, with a suggestion, if a LULL_* variable looks like a misspelt setting. */
int ll_config_check_spelling(void);

#endif
