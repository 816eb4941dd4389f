/* The variables that bear on a finding. */
#include "cmd/doctor/facts.h"

const char *const ll_variable_names[] = {
    [LL_FI_PROVIDER] = "FI_PROVIDER",
    [LL_UCX_TLS] = "UCX_TLS",
    [LL_UCX_NET_DEVICES] = "UCX_NET_DEVICES",
    [LL_OMPI_BTL] = "OMPI_MCA_btl",
    [LL_OMPI_PML] = "OMPI_MCA_pml",
    [LL_CVAR_NOLOCAL] = "MPIR_CVAR_NOLOCAL",
    [LL_CVAR_NO_LOCAL] = "MPIR_CVAR_NO_LOCAL",
    [LL_MPICH_NOLOCAL] = "MPICH_NOLOCAL",
    [LL_MPICH_NO_LOCAL] = "MPICH_NO_LOCAL",
    [LL_OMP_NUM_THREADS] = "OMP_NUM_THREADS",
    [LL_OMP_WAIT_POLICY] = "OMP_WAIT_POLICY",
    [LL_GOMP_SPINCOUNT] = "GOMP_SPINCOUNT",
    [LL_KMP_BLOCKTIME] = "KMP_BLOCKTIME",
    [LL_KMP_LIBRARY] = "KMP_LIBRARY",
    [LL_OPENBLAS_THREAD_TIMEOUT] = "OPENBLAS_THREAD_TIMEOUT",
};
