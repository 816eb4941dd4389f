/* How much of a thread's stack a function uses. */
#ifndef LULL_TESTS_STACK_DEPTH_H
#define LULL_TESTS_STACK_DEPTH_H

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Runs `function` in a new thread on a painted stack, and returns the bytes that lost their paint.
 */
static size_t stack_depth_of(void *(*function)(void *), void *argument)
{
    enum { SIZE = 1 << 20, PAINT = 0xa5 };
    static _Alignas(4096) unsigned char stack[SIZE];
    memset(stack, PAINT, SIZE);
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) || pthread_attr_setstack(&attributes, stack, SIZE) ||
        pthread_create(&thread, &attributes, function, argument) || pthread_join(thread, NULL))
        abort();
    size_t untouched = 0;
    while (stack[untouched] == PAINT)
        untouched++;
    return SIZE - untouched;
}

#endif
