/* --test: checks and times formats on devices. */
#include "cli/commands.h"
#include "cli/files.h"
#include "engine/benchmark.h"
#include "engine/devices.h"
#include "engine/self_test.h"
#include "engine/shelf.h"
#include "text/json.h"
#include "text/say.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_MASK "?a?a?a?a?a?a?a"

/* A real run spends its time in the largest pieces; these are looked through for one. */
enum { PIECES_TO_SEE = 500, WORD_PIECES_TO_SEE = 60 };

struct test {
    const struct audit_options *options;
    struct audit_devices devices, cpu;
    int64_t duration_ns;
    json_t *results;
    bool has_failed;
};

static int find_piece(struct audit_space *space, int most, struct audit_piece **largest)
{
    struct audit_piece piece;
    int status = 0;
    for (int i = 0; i < most && (status = audit_space_next(space, &piece)) > 0; i++) {
        if (*largest && piece.count <= (*largest)->count)
            continue;
        free(*largest);
        if (!(*largest = audit_piece_copy(&piece)))
            return audit_no_memory();
    }
    if (*largest)
        return 0;
    return status ? status : audit_fail(EINVAL, "there are no candidates to test with");
}

static int choose_piece(const struct audit_options *options, const struct audit_format *format,
                        struct audit_piece **piece)
{
    struct audit_plan plan = options->plan;
    if (!audit_has_mode(&plan))
        plan.mask = DEFAULT_MASK;
    struct audit_codec codec;
    struct audit_space *space;
    int status = audit_codec_init(&codec, format, options->encoding, options->target_encoding);
    if (status || (status = audit_space_open(&plan, &codec, &space)))
        return status;
    status = find_piece(space, plan.wordlist ? WORD_PIECES_TO_SEE : PIECES_TO_SEE, piece);
    audit_space_close(space);
    return status;
}

static void record(struct test *self, const struct audit_benchmark *benchmark,
                   const struct audit_speed *speed)
{
    if (*speed->warning)
        audit_say("Warning: %s", speed->warning);
    json_array_append_new(
        self->results,
        json_pack("{ss ss so so sI sf sI sf sf sI sI so}", "name", benchmark->format->name,
                  "device", benchmark->device, "device_name", audit_json_text(speed->name),
                  "method", audit_json_text(speed->method), "threads",
                  (json_int_t)benchmark->threads, "candidates_per_s", speed->per_s, "answers_found",
                  (json_int_t)speed->answers, "padding_share", speed->padding_share, "launch_s",
                  speed->launch_s, "gws", (json_int_t)speed->items, "lws", (json_int_t)speed->group,
                  "warning", audit_json_text(*speed->warning ? speed->warning : NULL)));
    if (self->options->json)
        return;
    printf("%s on %s (%s", benchmark->format->name, benchmark->device, speed->name);
    if (benchmark->threads > 1)
        printf(", %zu threads", benchmark->threads);
    printf(") [%s]: ", speed->method);
    if (self->duration_ns)
        printf("%s c/s\n", audit_amount(speed->per_s).text);
    else
        puts("PASS");
    fflush(stdout);
}

static void test_devices(struct test *self, struct audit_benchmark *benchmark)
{
    const struct audit_devices *devices = benchmark->format->device ? &self->devices : &self->cpu;
    for (size_t first = 0, end = 0; first < devices->count; first = end) {
        while (end < devices->count && !strcmp(devices->ids[first], devices->ids[end]))
            end++;
        benchmark->device = devices->ids[first];
        benchmark->threads = end - first;
        struct audit_speed speed;
        if (!audit_benchmark_run(benchmark, &speed)) {
            record(self, benchmark, &speed);
            continue;
        }
        audit_say("Error: %s on %s: %s", benchmark->format->name, benchmark->device, audit_error());
        self->has_failed = true;
    }
}

static int test_format(struct test *self, const struct audit_format *format,
                       const struct audit_hash *costs)
{
    const struct audit_options *options = self->options;
    struct audit_piece *piece = NULL;
    int status = audit_self_test_plain(format);
    if (!status && !(status = choose_piece(options, format, &piece)))
        test_devices(self, &(struct audit_benchmark){
                               format, costs, piece,
                               .fixed = {(uint32_t)options->group, (uint64_t)options->items},
                               .duration_ns = self->duration_ns});
    free(piece);
    return status;
}

static int test_costs_of_file(struct test *self)
{
    struct audit_hashes hashes = {0};
    int status = audit_load_files(self->options, &hashes);
    if (!status && !(status = audit_hashes_explain(&hashes))) {
        struct audit_hash costs;
        audit_table_hash(hashes.first, hashes.first->accounts->hashes[0], &costs);
        status = test_format(self, hashes.first->format, &costs);
    }
    audit_hashes_free(&hashes);
    return status;
}

static int test_formats(struct test *self)
{
    const struct audit_format *wanted;
    int status = audit_wanted_format(self->options, &wanted);
    for (int i = 0; i < AUDIT_FORMAT_COUNT && !status; i++) {
        const struct audit_format *format = audit_formats[i];
        struct audit_hash costs[2];
        if (wanted && wanted != format)
            continue;
        if ((status = format->parse(format->benchmark, costs)) > 0)
            status = test_format(self, format, costs);
        /* A mask may be too long for some formats, and fit the others. */
        if (status == -EINVAL && !wanted) {
            audit_say("Error: %s: %s", format->name, audit_error());
            self->has_failed = true;
            status = 0;
        }
    }
    return status;
}

int audit_command_test(const struct audit_options *options)
{
    double seconds = 1;
    if (*options->test && !audit_read_seconds(options->test, &seconds))
        return audit_fail(EINVAL, "--test takes a time in seconds, or 0 for the self-test alone");
    struct test self = {options, .duration_ns = (int64_t)(seconds * 1e9)};
    struct audit_device_choice choice = {options->devices, options->threads, .seats = 1};
    int status = audit_devices_choose(&choice, &self.devices);
    choice.needs_cpu = true;
    if (status || (status = audit_devices_choose(&choice, &self.cpu)))
        return status;
    self.results = json_array();
    status = options->files.count ? test_costs_of_file(&self) : test_formats(&self);
    if (!status && options->json)
        status =
            audit_json_print(stdout, json_pack("{si sO}", "format", 1, "results", self.results));
    json_decref(self.results);
    return status ? status : self.has_failed;
}
