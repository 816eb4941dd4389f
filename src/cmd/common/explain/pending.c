/* A wait in progress, in words and in JSON. */
#include "cmd/common/explain/hangs.h"

#include "base/clock.h"

#include <stdio.h>
#include <string.h>

static bool is_message(const struct board_need *need)
{
    return need->kind == BOARD_SEND || need->kind == BOARD_RECEIVE;
}

/* What all its needs have in common. */
static struct board_need envelope_of(const struct ll_pending *wait)
{
    struct board_need common = {.peer = BOARD_ANY, .tag = BOARD_ANY};
    LL_EACH (need, wait->needs) {
        bool first = need == wait->needs.items;
        common.peer =
            is_message(need) && (first || need->peer == common.peer) ? need->peer : BOARD_ANY;
        common.tag = is_message(need) && (first || need->tag == common.tag) ? need->tag : BOARD_ANY;
    }
    return common;
}

struct ll_whom ll_pending_whom(const struct ll_pending *wait)
{
    struct ll_whom whom;
    bool on_device = !wait->needs.count && strncmp(wait->source->call, "MPI_", strlen("MPI_")) != 0;
    int tag = envelope_of(wait).tag;
    struct ll_ranks_phrase ranks = ll_ranks_phrase(&wait->awaited);
    int used = snprintf(whom.text, sizeof whom.text, "%s",
                        on_device             ? "the device"
                        : wait->awaits_anyone ? "any rank"
                        : wait->awaited.count ? ranks.text
                                              : "");
    if (tag >= 0)
        snprintf(whom.text + used, sizeof whom.text - (size_t)used, "%stag %d", used ? ", " : "",
                 tag);
    return whom;
}

static json_t *known(int value)
{
    return value < 0 ? json_null() : json_integer(value);
}

json_t *ll_pending_into_json(json_t *object, const struct ll_pending *wait)
{
    static const char *const kinds[] = {"other", "send", "receive", "collective", "collective"};
    if (!wait) {
        json_object_update_new(object, json_pack("{sn sn sn sn sn sn sn}", "call", "peer", "tag",
                                                 "waiting_s", "site", "waits_for", "requests"));
        return object;
    }
    json_t *requests = json_array();
    LL_EACH (need, wait->needs)
        json_array_append_new(requests,
                              json_pack("{ss so so}", "kind",
                                        kinds[need->kind < LL_COUNT(kinds) ? need->kind : 0],
                                        "peer", known(need->peer), "tag", known(need->tag)));
    struct board_need envelope = envelope_of(wait);
    size_t listed = (size_t)ll_min(wait->awaited.count, LL_RANKS_LISTED);
    json_object_update_new(
        object, json_pack("{ss? so so sf so so so}", "call",
                          strcmp(wait->source->call, "?") ? wait->source->call : NULL, "peer",
                          known(envelope.peer), "tag", known(envelope.tag), "waiting_s",
                          ll_seconds(wait->length), "site",
                          ll_source_into_json(json_object(), wait->source), "waits_for",
                          ll_ranks_json(wait->awaited.first, listed), "requests", requests));
    return object;
}
