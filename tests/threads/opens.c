/* opens LIBRARY...: has no OpenMP of its own, and calls `bursts` in each library. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_LAZY | RTLD_LOCAL);
        void (*bursts)(void) = library ? (void (*)(void))dlsym(library, "bursts") : NULL;
        if (!bursts)
            return fprintf(stderr, "%s\n", dlerror()) != 0;
        bursts();
    }
    return 0;
}
