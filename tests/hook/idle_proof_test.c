/* Which polling loops are proved idle. It is built at several levels of optimisation. */
#include "unit.h"

#include "hook/waiting/idle_proof.h"

#include <sched.h>

enum { NOT_READY = 600 };
#define LOOP static __attribute__((noinline)) void

static int polls, verdict, shared_flag;
static volatile int stop, sink;

static int judge(const struct hook_miss *miss, int *flag)
{
    if (++polls == 2)
        verdict = hook_loop_is_idle(miss);
    if (flag)
        *flag = polls > 2;
    return polls > 2 ? 0 : miss->result;
}

/* Not static, and opaque to its callers, as a library's functions are. */
#if defined(__clang__)
#define OPAQUE __attribute__((noinline, weak))
#else
#define OPAQUE __attribute__((noipa))
#endif

OPAQUE int test(int request, int *flag)
{
    return judge(
        &(struct hook_miss){test, __builtin_return_address(0), __builtin_dwarf_cfa(), 0, flag, 1},
        flag);
}

OPAQUE int query(void)
{
    return judge(&(struct hook_miss){query, __builtin_return_address(0), __builtin_dwarf_cfa(),
                                     NOT_READY, NULL, -1},
                 NULL);
}

OPAQUE int work_and_test(int request, int *flag)
{
    sink++;
    return test(request, flag);
}

// clang-format off
LOOP plain(int *given) { int done = 0; while (!done) test(1, &done); }
LOOP cleared(int *given) { int done; do { done = 0; test(1, &done); } while (done == 0); }
LOOP through_pointer(int *given) { while (!*given) test(1, given); }
LOOP static_flag(int *given) { for (shared_flag = 0; !shared_flag;) test(1, &shared_flag); }
LOOP checked(int *given) { for (int done = 0; !done;) { int error = test(1, &done); if (error) sink = error; } }
LOOP on_result(int *given) { while (query() == NOT_READY) continue; }

LOOP counting(int *given) { int n = 0; for (int done = 0; !done; n++) test(1, &done); sink = n; }
LOOP bounded(int *given) { for (int done = 0, i = 0; !done && i < 100; i++) test(1, &done); }
LOOP watching(int *given) { for (int done = 0; !done && !stop;) test(1, &done); }
LOOP watching_the_stack(int *given) { volatile int halt = 0; for (int done = 0; !done && !halt;) test(1, &done); }
LOOP watching_alone(int *given) { for (int done; !shared_flag || polls < 3;) { test(1, &done); shared_flag = done; } }
LOOP storing(int *given) { for (int done = 0; !done; sink = 1) test(1, &done); }
LOOP calling(int *given) { for (int done = 0; !done; sched_yield()) test(1, &done); }
LOOP working_first(int *given) { for (int done = 0; !done;) work_and_test(1, &done); }
LOOP taking_turns(int *given) { for (int done = 0, i = 0; !done; i ^= 1) test(i, &done); }
LOOP watching_a_result(int *given) { while (query() == NOT_READY && !*(volatile int *)given) continue; }
// clang-format on

static int verdict_on(void (*loop)(int *))
{
    int given = polls = 0;
    verdict = -1;
    loop(&given);
    return verdict;
}

TEST(loops_that_only_poll_are_idle)
{
#if !defined(__x86_64__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip();
#endif
    assert_int_equal(verdict_on(plain), 1);
    assert_int_equal(verdict_on(cleared), 1);
    assert_int_equal(verdict_on(through_pointer), 1);
    assert_int_equal(verdict_on(static_flag), 1);
    assert_int_equal(verdict_on(checked), 1);
    assert_int_equal(verdict_on(on_result), 1);
}

TEST(loops_that_do_anything_else_are_not)
{
    assert_int_equal(verdict_on(counting), 0);
    assert_int_equal(verdict_on(bounded), 0);
    assert_int_equal(verdict_on(watching), 0);
    assert_int_equal(verdict_on(watching_the_stack), 0);
    assert_int_equal(verdict_on(watching_alone), 0);
    assert_int_equal(verdict_on(storing), 0);
    assert_int_equal(verdict_on(calling), 0);
    assert_int_equal(verdict_on(working_first), 0);
    assert_int_equal(verdict_on(taking_turns), 0);
    assert_int_equal(verdict_on(watching_a_result), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_that_only_poll_are_idle),
        cmocka_unit_test(loops_that_do_anything_else_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
