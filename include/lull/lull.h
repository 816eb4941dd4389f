/* Lull: what every part of the library shares.
 *
 * Functions that can fail return 0 or a negative errno, and leave a message for lull_error().
 * The library never exits, never prints and installs no signal handler.
 *
 * Unless a function says otherwise:
 * - A pointer must not be NULL, and what it points to is needed only until the call returns.
 * - What a create, open or build function gives is the caller's, to pass once to the matching
 *   destroy or close function. Other pointers that Lull returns stay Lull's.
 * - Calls on different objects may run at once, and calls on one object may not.
 * - A struct that starts with `size` may come from an older or a newer header. Fields that the
 *   caller lacks count as zero, and a size that is not set gives -EINVAL.
 * - A want of memory gives -ENOMEM. */
#ifndef LULL_LULL_H
#define LULL_LULL_H

#define LULL_VERSION "0.3.0"

#ifndef LULL_API
#define LULL_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library in use, in the form of LULL_VERSION. The text never goes away. */
LULL_API const char *lull_version(void);

/* Why this thread's last failed call failed. Valid until its next call into Lull. */
LULL_API const char *lull_error(void);

/* Changes a setting for the whole process, as in lull_set("max-sleep", "10ms"). Safe at any time,
 * from any thread. Settings start from the config file and the LULL_* variables.
 * Returns -ENOENT for an unknown name and -EINVAL for a bad value. */
LULL_API int lull_set(const char *name, const char *value);

/* Reads the config file and the LULL_* variables again, changes nothing, and returns any error.
 * A bad setting is otherwise skipped in silence, since the library never prints. */
LULL_API int lull_check_settings(void);

#ifdef __cplusplus
}
#endif

#endif
