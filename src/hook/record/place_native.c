/* Places in compiled code: the first frames that are outside the runtimes' own libraries. */
#include "hook/record/place.h"

#include "base/aside.h"
#include "base/hash.h"
#include "engine/board_format.h"

#include <stdio.h>
#include <string.h>
#include <unwind.h>

enum { SEVERAL = 16, DEEPEST = 48, ADDRESS_BITS = 48 };

struct walk {
    const word *stack;
    int wanted;        /* frames of the program's */
    const word *floor; /* where the frame before began */
    const struct hook_place *module;
    struct hook_place place;
    struct hook_proof proof[DEEPEST];
    char text[PLACE_BYTES];
};

/* The call instruction is part of the key, as another library may later be loaded here. */
__attribute__((no_sanitize("address"))) static word key_of_direct_call(const word *stack)
{
#if defined(__x86_64__)
    uint32_t operand;
    memcpy(&operand, (const char *)stack[-1] - sizeof operand, sizeof operand);
    return ll_hash(ll_hash(1, stack[-1]), operand);
#else
    (void)stack;
    return 0;
#endif
}

static word key_of_chain(const word *stack, bool several)
{
    return ll_hash(2 + several, (word)stack);
}

/* On x86-64 that is a frame's top word. Arm keeps it lower down, and may sign it. */
__attribute__((no_sanitize("address"))) static bool add_proof(struct walk *walk, const word *top,
                                                              word address)
{
    for (const word *at = top - 1; at >= walk->floor && walk->place.proofs < DEEPEST; at--) {
        if ((*at ^ address) << (64 - ADDRESS_BITS))
            continue;
        walk->proof[walk->place.proofs++] = (struct hook_proof){at, *at};
        return true;
    }
    return false;
}

static bool add_frame(struct walk *walk, word address, struct hook_module module)
{
    char *end = walk->text + walk->place.size;
    bool repeats = module.name == walk->module;
    if (!module.name || walk->place.size + module.name->size + 32 > PLACE_BYTES)
        return false;
    end += sprintf(end, "%c%lx", PLACE_ADDRESS, (unsigned long)(address - module.bias)) + 1;
    end = mempcpy(end, repeats ? "\0" : module.name->text, repeats ? 2 : module.name->size);
    walk->place.size = (uint16_t)(end - walk->text);
    walk->module = module.name;
    return true;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *context)
{
    struct walk *walk = context;
    const word *top = (const word *)_Unwind_GetCFA(frame);
    word address = _Unwind_GetIP(frame);
    if (walk->place.proofs || top == walk->stack) {
        if (!address || !add_proof(walk, top, address))
            return _URC_END_OF_STACK;
        struct hook_module module = hook_module_at(address - 1);
        if (!module.is_runtime && !(add_frame(walk, address, module) && --walk->wanted))
            return _URC_END_OF_STACK;
    }
    walk->floor = top;
    return _URC_NO_REASON;
}

struct request {
    const word *stack;
    bool several;
    const struct hook_place *found;
};

static void find(void *context)
{
    struct request *request = context;
    struct walk walk = {.stack = request->stack, .wanted = request->several ? SEVERAL : 1};
    _Unwind_Backtrace(visit, &walk);
    bool is_direct = !request->several && walk.place.proofs == 1;
    word direct = is_direct ? key_of_direct_call(request->stack) : 0;
    walk.place.key = direct ? direct : key_of_chain(request->stack, request->several);
    walk.place.proofs = direct ? 0 : walk.place.proofs;
    walk.place.text = walk.text;
    walk.place.proof = walk.proof;
    request->found = hook_place_add(&walk.place);
}

const struct hook_place *hook_native_place(const word *stack, bool several)
{
    struct request request = {stack, several, NULL};
    if (!several)
        request.found = hook_place_find(key_of_direct_call(stack));
    if (!request.found)
        request.found = hook_place_find(key_of_chain(stack, several));
    if (!request.found && hook_place_has_room())
        ll_aside(find, &request);
    return request.found;
}
