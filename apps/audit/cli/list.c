/* --list. */
#include "candidates/statistics.h"
#include "cli/commands.h"

#include <strings.h>

static void list_formats(void)
{
    for (int i = 0; i < AUDIT_FORMAT_COUNT; i++)
        printf("%s%s", audit_formats[i]->name, i + 1 < AUDIT_FORMAT_COUNT ? ", " : "\n");
}

static void list_format_details(void)
{
    for (int i = 0; i < AUDIT_FORMAT_COUNT; i++)
        printf("%-18s  length up to %-3u  %s\n", audit_formats[i]->name,
               audit_formats[i]->max_length, audit_formats[i]->description);
}

static void list_devices(void)
{
    puts("cpu");
    struct lull_device_info info = {.size = sizeof info};
    for (size_t i = 0; !lull_device_list(i, &info); i++)
        printf("%-9s %s, %.1f GiB\n", info.id, info.name, (double)info.memory_bytes / (1 << 30));
}

static void list_statistics(void)
{
    for (size_t i = 0; audit_statistics_name(i); i++)
        puts(audit_statistics_name(i));
}

int audit_command_list(const struct audit_options *options)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } lists[] = {{"formats", list_formats},
                 {"format-details", list_format_details},
                 {"devices", list_devices},
                 {"opencl-devices", list_devices},
                 {"inc-modes", list_statistics}};
    for (size_t i = 0; i < AUDIT_COUNT(lists); i++)
        if (!strcasecmp(options->list, lists[i].name)) {
            lists[i].print();
            return 0;
        }
    return audit_fail(EINVAL, "--list takes formats, format-details, devices or inc-modes");
}
