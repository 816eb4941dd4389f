#include "run/bind.h"
int ll_bind_near_gpu(void)
{
    return 0;
}
