/* Where settings come from: the config file, then the environment. */
#ifndef LULL_ENGINE_CONFIG_H
#define LULL_ENGINE_CONFIG_H

#include "engine/settings.h"

enum { LL_CONFIG_MAX_BYTES = 65536 };

/* Applies the "name = value" lines of `text`, which it cuts up. `source` names it in errors.
 * Good lines apply even when others are bad; the first bad one is reported. */
int ll_config_parse(struct ll_settings *settings, char *text, const char *source);

/* Defaults, then the file, then LULL_* variables. The file is `path` if not NULL, else
 * $LULL_CONFIG, else lull/config under the user's configuration folder, which may be absent.
 * On an error, `settings` still holds everything that was valid. */
int ll_config_load(struct ll_settings *settings, const char *path);

/* Returns -ENOENT, with a suggestion, if a LULL_* variable looks like a misspelt setting. */
int ll_config_check_spelling(void);

#endif
