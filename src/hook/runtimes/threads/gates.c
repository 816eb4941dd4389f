/* Being told of the program's calls to a pool.
 *
 * Lull exports none of their names. It points each caller's slot at a *gate*, which notes the call
 * and jumps to what the slot held. So the loader alone decides which copy of a runtime a library
 * reaches, and a gate needs to know no function's parameters. */
#include "hook/runtimes/threads/threads.h"

#include "base/aside.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_GATES 1024
enum { GATE_CODE_BYTES = 16 };

enum role {
    ROLE_TEAM,     /* a whole team starts or meets, so one thread's calls tell of all */
    ROLE_FORK,     /* the same, with a count of further arguments as the second */
    ROLE_ANY,      /* each thread's own calls end a wait, or begin one */
    ROLE_DISPATCH, /* OpenBLAS takes a lock: to hand out work, or for something else */
};

/* Each stands for all the names that begin with it. */
static const struct {
    char name[24];
    enum role role;
} watched[] = {
    {"GOMP_parallel", ROLE_TEAM},          {"GOMP_barrier", ROLE_TEAM},
    {"GOMP_loop_end", ROLE_TEAM},          {"GOMP_sections_end", ROLE_TEAM},
    {"GOMP_single_copy_start", ROLE_TEAM}, {"GOMP_task", ROLE_ANY},
    {"GOMP_critical_start", ROLE_ANY},     {"GOMP_critical_name_s", ROLE_ANY},
    {"GOMP_ordered_start", ROLE_ANY},      {"__kmpc_fork_call", ROLE_FORK},
    {"__kmpc_fork_teams", ROLE_FORK},      {"__kmpc_barrier", ROLE_TEAM},
    {"__kmpc_cancel_barrier", ROLE_TEAM},  {"__kmpc_copyprivate", ROLE_TEAM},
    {"__kmpc_reduce", ROLE_TEAM},          {"__kmpc_omp_task_alloc", ROLE_ANY},
    {"__kmpc_omp_taskwait", ROLE_ANY},     {"omp_set_lock", ROLE_ANY},
    {"omp_set_nest_lock", ROLE_ANY},
};

struct gate {
    const void *jump;   /* where a call that is not noted goes; first, for the assembly */
    const void *target; /* what the slot held */
    struct pool *pool;  /* NULL while the loader has yet to bind the slot */
    void **slot;        /* of such a gate, which serves that slot alone */
    enum role role;
};

/* A gate is never used again for another call, since a thread may be on its way through. */
__attribute__((used)) struct gate threads_gates[MOST_GATES];
__attribute__((used)) LL_THREAD_LOCAL int threads_calls_to_skip;
static _Atomic int gate_count;
static _Atomic bool missed_a_caller;

__attribute__((visibility("hidden"))) extern const char threads_gate_code[], threads_gate_noting[];
__attribute__((used)) const void *threads_gate_passed(struct gate *gate, const void *caller);

// clang-format off
#define TEXT(number) #number
#define REPEAT(count) ".rept " TEXT(count) "\n"
#define PUSH(name) "push %" #name "\n .cfi_adjust_cfa_offset 8\n"
#define POP(name) "pop %" #name "\n .cfi_adjust_cfa_offset -8\n"
#if defined(__x86_64__)
_Static_assert(sizeof(struct gate) == 40, "The assembly steps through the gates");
/* No call carries anything in r10 or r11, and none of these has a floating-point argument. */
#define GATES                                                                      \
    ".set .Lgate, 0\n" REPEAT(MOST_GATES) ".balign 16\n endbr64\n"                 \
    "lea threads_gates + 40 * .Lgate(%rip), %r11\n jmp 1f\n"                       \
    ".set .Lgate, .Lgate + 1\n .endr\n"                                            \
    "1: mov threads_calls_to_skip@gottpoff(%rip), %r10\n subl $1, %fs:(%r10)\n"    \
    "js threads_gate_noting\n jmp *(%r11)\n"                                       \
    "threads_gate_noting: endbr64\n mov (%rsp), %r10\n"                            \
    PUSH(rdi) PUSH(rsi) PUSH(rdx) PUSH(rcx) PUSH(r8) PUSH(r9) PUSH(rax)            \
    "mov %r11, %rdi\n mov %r10, %rsi\n call threads_gate_passed\n mov %rax, %r11\n" \
    POP(rax) POP(r9) POP(r8) POP(rcx) POP(rdx) POP(rsi) POP(rdi) "jmp *%r11\n"
#else
#define GATES "threads_gate_noting:\n" /* No knob is found here, so no gate is made. */
#endif
__asm__(".pushsection .text\n .balign 16\n .type threads_gate_code, %function\n"
        "threads_gate_code:\n .cfi_startproc\n" GATES ".cfi_endproc\n"
        ".size threads_gate_code, . - threads_gate_code\n .popsection");
// clang-format on

/* Returns the code of a gate like this one, or NULL if there is no room. Needs no lock. */
static const void *gate_for(struct gate like)
{
    int index = 0, count = (int)ll_min(gate_count, MOST_GATES);
    while (index < count &&
           (like.slot ||
            __atomic_load_n(&threads_gates[index].jump, __ATOMIC_ACQUIRE) != like.target ||
            threads_gates[index].pool != like.pool))
        index++;
    if (index == count) {
        if ((index = gate_count++) >= MOST_GATES) {
            missed_a_caller = true;
            return NULL;
        }
        threads_gates[index] = like;
        __atomic_store_n(&threads_gates[index].jump, like.pool ? like.target : threads_gate_noting,
                         __ATOMIC_RELEASE);
    }
    return threads_gate_code + (size_t)index * GATE_CODE_BYTES;
}

static struct pool *steered_pool_at(const void *function)
{
    struct pool *pool = pool_loaded_at(function);
    return pool && pool->knob.variable ? pool : NULL;
}

/* ---- A slot's first call, in which the loader binds it and so writes over the gate ---- */

enum { IN_REGISTERS = 6, MOST_FIXED_ARGUMENTS = 12, FORK_ARGUMENTS = 3 };
struct on_stack {
    word words[122];
};
static LL_THREAD_LOCAL const struct gate *unbound_gate;

__attribute__((no_sanitize("address"))) static word first_call(word a, word b, word c, word d,
                                                               word e, word f)
{
    const struct gate *gate = unbound_gate;
    size_t arity = gate->role == ROLE_FORK ? FORK_ARGUMENTS + (uint32_t)b : MOST_FIXED_ARGUMENTS;
    const volatile word *given = __builtin_dwarf_cfa();
    struct on_stack rest;
    for (size_t i = 0; i + IN_REGISTERS < arity; i++)
        rest.words[i] = given[i];
    word result = ((word(*)(word, ...))gate->target)(a, b, c, d, e, f, rest);

    const void *bound = __atomic_load_n(gate->slot, __ATOMIC_RELAXED);
    struct gate next = {.target = bound, .pool = steered_pool_at(bound), .role = gate->role};
    const void *code = next.pool ? gate_for(next) : NULL;
    if (code)
        __atomic_store_n(gate->slot, (void *)code, __ATOMIC_RELEASE);
    return result;
}

/* The second argument has been pushed just under the first, which is under the return address. */
static const void *route_unbound(const struct gate *gate, const word *pushed)
{
    enum { SECOND = 5 };
    if (gate->role == ROLE_FORK && FORK_ARGUMENTS + (size_t)(uint32_t)pushed[SECOND] >
                                       IN_REGISTERS + sizeof(struct on_stack) / sizeof(word)) {
        missed_a_caller = true;
        return gate->target;
    }
    unbound_gate = gate;
    return (const void *)first_call;
}

const void *threads_gate_passed(struct gate *gate, const void *caller)
{
    struct pool *pool = gate->pool;
    threads_calls_to_skip = 0;
    if (!pool)
        return route_unbound(gate, __builtin_dwarf_cfa());
    if (gate->role != ROLE_DISPATCH || ll_code_holds(&pool->dispatch[0], caller) ||
        ll_code_holds(&pool->dispatch[1], caller))
        threads_calls_to_skip = pool_called(pool, gate->role != ROLE_ANY);
    return gate->target;
}

/* ---- Finding the slots ---- */

struct scan {
    struct object object;
    struct pool *blas; /* whose own slot is wanted; NULL for those of OpenMP's callers */
    bool found, unfinished;
    struct ll_import_changes changes;
};

/* Has the kernel change the word by nothing. */
static bool is_writable(void *address)
{
    uint32_t nobody = 0;
    return syscall(SYS_futex, &nobody, FUTEX_WAKE_OP_PRIVATE, 0, 0, address,
                   FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0 ||
           errno != EFAULT;
}

static bool is_gate(const void *address)
{
    return (uintptr_t)address - (uintptr_t)threads_gate_code < MOST_GATES * GATE_CODE_BYTES;
}

static bool role_of(const struct scan *scan, const char *name, enum role *role)
{
    *role = ROLE_DISPATCH;
    if (scan->blas)
        return !strcmp(name, "pthread_mutex_lock");
    for (size_t i = 0; i < LL_COUNT(watched); i++) {
        *role = watched[i].role;
        if (*name == *watched[i].name && name[2] == watched[i].name[2] &&
            !strncmp(name, watched[i].name, strlen(watched[i].name)))
            return true;
    }
    return false;
}

static void take_slot(const struct ll_import *import, void *context)
{
    struct scan *scan = context;
    struct gate gate = {0};
    if (import->kind == LL_IMPORT_DATA || import->own || scan->unfinished ||
        !role_of(scan, import->name, &gate.role))
        return;
    /* An object is listed before it is relocated, and its pages are sealed only after that. */
    gate.target = *import->slot;
    bool is_call = import->kind == LL_IMPORT_CALL;
    if (import->read_only ? !scan->changes.open_page && is_writable(import->slot)
                          : is_call && (uintptr_t)gate.target < scan->object.base &&
                                !object_at(gate.target).path) {
        scan->unfinished = true;
        return;
    }
    bool unbound = is_call && object_segment(&scan->object, gate.target, PF_X).size;
    if (unbound && !scan->blas && !import->read_only)
        gate.slot = import->slot;
    else if (!unbound && !is_gate(gate.target))
        gate.pool = scan->blas ? scan->blas : steered_pool_at(gate.target);
    const void *code = gate.pool || gate.slot ? gate_for(gate) : NULL;
    if (code)
        ll_import_point(&scan->changes, import, code);
    scan->found |= is_gate(*import->slot);
}

static void scan_object(struct scan *scan)
{
    for (int i = 0; i < scan->object.count; i++) {
        const Elf64_Phdr *segment = &scan->object.segments[i];
        if (segment->p_type == PT_DYNAMIC)
            ll_imports_each((const void *)(scan->object.base + segment->p_vaddr), take_slot, scan);
    }
    ll_import_changes_end(&scan->changes);
}

/* The loader's list only grows at its end, until something is unloaded. */
static struct {
    bool wanted;
    unsigned long long adds, subs;
    int done, retries;
} listed;

struct walk {
    int index, done;
    unsigned long long adds;
};

static int visit(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    walk->adds = info->dlpi_adds;
    if (info->dlpi_subs != listed.subs)
        listed.done = 0;
    else if (info->dlpi_adds == listed.adds)
        return 1;
    listed.subs = info->dlpi_subs;
    listed.adds = 0;
    struct scan scan = {.object = object_from(info)};
    if (walk->index >= listed.done)
        scan_object(&scan);
    walk->done += walk->done == walk->index && !scan.unfinished;
    walk->index++;
    return 0;
}

void gates_follow_loader(void)
{
    /* Loading takes a few looks at most. A tool may also have unsealed a page for good. */
    enum { MOST_RETRIES = 100 };
    struct walk walk = {0};
    if (!listed.wanted || dl_iterate_phdr(visit, &walk))
        return;
    bool finished = walk.done == walk.index || ++listed.retries > MOST_RETRIES;
    listed.done = finished ? walk.index : walk.done;
    if (finished) {
        listed.adds = walk.adds;
        listed.retries = 0;
    }
}

bool gates_watch(struct pool *pool)
{
    if (pool->dispatch[0].size) {
        struct scan scan = {.object = object_at((const void *)pool->code.start), .blas = pool};
        scan_object(&scan);
        return scan.found;
    }
    if (!pool->callers_sought) {
        pool->callers_sought = listed.wanted = true;
        listed.adds = 0;
        listed.done = 0;
    }
    gates_follow_loader();
    return true;
}

bool gates_see_all(void)
{
    return !missed_a_caller;
}
