/* Lull: what every part of the library shares.
 *
 * Functions that can fail return 0 or a negative errno, and leave a message for lull_error().
 * The library never exits, never prints and installs no signal handler. */
#ifndef LULL_LULL_H
#define LULL_LULL_H

#define LULL_VERSION "0.2.0"

#ifndef LULL_API
#define LULL_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library in use, such as "0.1.0". */
LULL_API const char *lull_version(void);

/* Why this thread's last failed call failed. Valid until its next call into Lull. */
LULL_API const char *lull_error(void);

/* Changes a setting for the whole process, as in lull_set("max-sleep", "10ms"). Safe at any time,
 * from any thread. Settings start from the config file and the LULL_* variables.
 * Returns -ENOENT for an unknown name and -EINVAL for a bad value. */
LULL_API int lull_set(const char *name, const char *value);

/* Returns the error, if any, from reading the config file and the LULL_* variables.
 * A bad setting is otherwise skipped in silence, since the library never prints. */
LULL_API int lull_check_settings(void);

#ifdef __cplusplus
}
#endif

#endif
