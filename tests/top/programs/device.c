/* Waits for the stand-in CUDA driver, through a runtime that is linked in as nvcc links CUDA's.
 * With an argument, the last kernel runs for a minute. */
#include <stddef.h>
#include <stdint.h>

int cuDevicePrimaryCtxRetain(void **context, int device);
int cuCtxSetCurrent(void *context);
int cuStreamSynchronize(void *stream);
int cuLaunchKernel(void *kernel, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   unsigned, void *stream, void **arguments, void **extra);

static void launch(int64_t ms)
{
    static char kernel[8];
    cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&(int64_t){ms * 1000000}}, NULL);
}

__attribute__((noinline)) static int libcudart_static_1f(void)
{
    return cuStreamSynchronize(NULL) != 0;
}

__attribute__((noinline)) static int cudaStreamSynchronize(void)
{
    return libcudart_static_1f() != 0;
}

int main(int argc, char **argv)
{
    (void)argv;
    void *context;
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    for (int i = 0; i < 5; i++) {
        launch(20);
        cudaStreamSynchronize(); /* long */
        launch(2);
        cudaStreamSynchronize(); /* short */
    }
    launch(argc > 1 ? 60000 : 0);
    return cudaStreamSynchronize(); /* last */
}
