/* Findings about the routes that messages take: libfabric, UCX, and MPI's own. */
#include "cmd/doctor/judge.h"

#include "base/clock.h"

#include <stdio.h>
#include <string.h>

/* libfabric's providers that reach other hosts, slowest first. The manual calls `sockets` a tool
 * for development, and `udp` leaves reliability to a layer in user space. */
enum tier { NO_TIER, SLOW, TCP, HARDWARE };
static const char *const tiers[] = {[SLOW] = "sockets,udp",
                                    [TCP] = "tcp,net",
                                    [HARDWARE] = "verbs,efa,cxi,opx,psm,psm2,psm3,gni,usnic,ucx"};

struct provider {
    enum tier tier;
    char name[LL_NAME_SIZE];
};

static struct provider best_provider(const char *offered, const char *filter, bool rdma)
{
    struct provider best = {NO_TIER, ""}, next;
    while (ll_names_next(&offered, next.name)) {
        next.tier = HARDWARE;
        while (next.tier > NO_TIER && !ll_names_meet(next.name, tiers[next.tier]))
            next.tier--;
        if (!rdma && ll_names_meet(next.name, "psm3,ucx")) /* These fall back on TCP. */
            next.tier = TCP;
        if (next.tier > best.tier && ll_filter_admits(filter, next.name))
            best = next;
    }
    return best;
}

static void judge_providers(const struct ll_facts *facts, struct ll_findings *findings)
{
    const char *filter = facts->variable[LL_FI_PROVIDER], *offered = facts->libraries.providers;
    const char *rdma = facts->host.rdma_devices;
    bool listed = *offered, forced = filter && *filter;
    /* Without fi_info, assume what the filter asks for and what every build has. */
    char assumed[LL_NAMES_SIZE];
    snprintf(assumed, sizeof assumed, "tcp,sockets,udp,%.400s",
             forced && *filter != '^' ? filter : "");
    struct provider best = best_provider(listed ? offered : assumed, NULL, *rdma);
    struct provider used = best_provider(listed ? offered : assumed, filter, *rdma);

    /* A filter of layers alone, such as "ofi_rxm", leaves the provider beneath them open. */
    if (listed && forced && *filter != '^' && !ll_names_meet(filter, offered) &&
        !ll_names_meet(filter, "ofi_rxm,ofi_rxd,ofi_mrail"))
        ll_find(findings, LL_FOUND_NO_PROVIDER,
                "`unset FI_PROVIDER`, or choose from what `fi_info -t FI_EP_RDM` then lists.",
                "FI_PROVIDER=%.100s names no provider that works here, so programs on libfabric "
                "will fail or take another route. It offers %.200s.",
                filter, offered);
    else if (used.tier != NO_TIER && used.tier < best.tier)
        ll_find(findings, LL_FOUND_SLOW_PROVIDER,
                "`unset FI_PROVIDER`, or time both: "
                "`lull compare 'COMMAND' 'env -u FI_PROVIDER COMMAND'`.",
                "FI_PROVIDER=%.100s holds libfabric to the slow %s provider, though %s is %s.",
                filter, used.name, best.name, listed ? "available" : "in every usual build");
    else if (listed && best.tier == SLOW)
        ll_find(findings, LL_FOUND_SLOW_PROVIDER,
                "Use a libfabric built with `./configure --enable-tcp --enable-rxm`, or with your "
                "network's provider. `FI_LOG_LEVEL=info fi_info` says why one is missing.",
                "The slow %s provider is the best that libfabric has between hosts. It offers "
                "%.200s.",
                best.name, offered);
    else if (listed && best.tier == TCP && *rdma)
        ll_find(findings, LL_FOUND_SLOW_PROVIDER,
                "Install rdma-core, and in a container pass /dev/infiniband in. "
                "`FI_LOG_LEVEL=info fi_info` says why a provider is missing.",
                "libfabric has only the slow %s provider between hosts, though the RDMA device "
                "%.100s is up. It offers %.200s.",
                best.name, rdma, offered);
}

/* UCX's transports, each followed by the aliases that select it in UCX_TLS. */
static const char *const ucx_memory[] = {"posix,mm,sm,shm,all", "sysv,mm,sm,shm,all",
                                         "xpmem,mm,sm,shm,all", NULL};
static const char *const ucx_rdma[] = {"rc_verbs,rc_v,rc,ib,all", "rc_mlx5,rc_x,rc,ib,all",
                                       "ud_verbs,ud_v,ud,ib,all", "ud_mlx5,ud_x,ud,ib,all",
                                       "dc_mlx5,dc_x,dc,ib,all",  "srd,ib,all",
                                       "ugni_rdma,ugni,all",      NULL};

/* With nothing listed as offered, the filter alone decides. */
static bool ucx_has(const char *const *family, const char *offered, const char *filter)
{
    for (; *family; family++)
        if ((!*offered || ll_names_meet(*family, offered)) && ll_filter_admits(filter, *family))
            return true;
    return false;
}

/* UCX_NET_DEVICES gives an RDMA device with its port, as in "mlx5_0:1". */
static bool admits_rdma_device(const char *filter, const char *devices)
{
    if (!filter || !*filter || *filter == '^' || ll_names_meet(filter, "all"))
        return true;
    for (char name[LL_NAME_SIZE]; ll_names_next(&filter, name);) {
        name[strcspn(name, ":")] = '\0';
        if (ll_names_meet(name, devices))
            return true;
    }
    return false;
}

static void judge_ucx(const struct ll_facts *facts, struct ll_findings *findings)
{
    static const char unset[] =
        "`unset UCX_TLS`, or time both: `lull compare 'COMMAND' 'env -u UCX_TLS COMMAND'`.";
    const char *filter = facts->variable[LL_UCX_TLS], *offered = facts->libraries.transports;
    const char *devices = facts->variable[LL_UCX_NET_DEVICES], *rdma = facts->host.rdma_devices;
    if (!ll_filter_admits(filter, "tcp,all"))
        return;
    bool has_rdma = *rdma && ucx_has(ucx_rdma, offered, NULL);
    bool uses_rdma = has_rdma && ucx_has(ucx_rdma, offered, filter);
    if (has_rdma && !uses_rdma)
        ll_find(findings, LL_FOUND_SLOW_TRANSPORT, unset,
                "UCX_TLS=%.100s holds UCX to the slow tcp transport, though the RDMA device %.100s "
                "is up.",
                filter, rdma);
    else if (has_rdma && !admits_rdma_device(devices, rdma))
        ll_find(
            findings, LL_FOUND_SLOW_TRANSPORT,
            "`unset UCX_NET_DEVICES`, or choose an RDMA port from `ucx_info -d`.",
            "UCX_NET_DEVICES=%.100s holds UCX to the slow tcp transport, though the RDMA device "
            "%.100s is up.",
            devices, rdma);
    else if (*rdma && !has_rdma)
        ll_find(findings, LL_FOUND_SLOW_TRANSPORT,
                "Install rdma-core and UCX's InfiniBand module, and in a container pass "
                "/dev/infiniband in. Check with `ucx_info -d`.",
                "UCX has only the slow tcp transport between hosts, though the RDMA device %.100s "
                "is up. It offers %.200s.",
                rdma, offered);
    else if (!uses_rdma && !ucx_has(ucx_memory, offered, NULL))
        ll_find(findings, LL_FOUND_SLOW_TRANSPORT,
                "Check that /dev/shm is mounted and writable, then look again with `ucx_info -d`.",
                "UCX has no shared memory, so it uses the slow tcp transport within a host. It "
                "offers %.200s.",
                offered);
    else if (!uses_rdma && !ucx_has(ucx_memory, offered, filter))
        ll_find(findings, LL_FOUND_SLOW_TRANSPORT, unset,
                "UCX_TLS=%.100s leaves out shared memory, so UCX uses the slow tcp transport even "
                "within a host.",
                filter);
}

static void judge_mpi_settings(const struct ll_facts *facts, struct ll_findings *findings)
{
    /* Only the ob1 layer sends through BTLs. */
    const char *btl = facts->variable[LL_OMPI_BTL];
    bool memory =
        ll_filter_admits(btl, "vader,sm") || (*btl != '^' && ll_names_meet(btl, "smcuda"));
    if (!memory && ll_filter_admits(btl, "tcp") &&
        ll_filter_admits(facts->variable[LL_OMPI_PML], "ob1"))
        ll_find(findings, LL_FOUND_SLOW_TRANSPORT,
                "`unset OMPI_MCA_btl`, or add `vader` (`sm` from Open MPI 5 on) to it.",
                "OMPI_MCA_btl=%.100s leaves out shared memory, so Open MPI's ob1 layer uses the "
                "slow tcp transport even within a host.",
                btl);
    for (int i = LL_CVAR_NOLOCAL; i <= LL_MPICH_NO_LOCAL; i++) {
        if (!facts->variable[i] || !ll_names_meet(facts->variable[i], "1,yes,true,on"))
            continue;
        char advice[64];
        snprintf(advice, sizeof advice, "`unset %s`.", ll_variable_names[i]);
        ll_find(findings, LL_FOUND_SLOW_TRANSPORT, advice,
                "%s=%.100s turns off MPICH's shared memory, so ranks on one host use the network "
                "transport.",
                ll_variable_names[i], facts->variable[i]);
    }
}

static void judge_mpich_build(const struct ll_library_facts *mpi, struct ll_findings *findings)
{
    static const char *const for_debugging[] = {"--disable-fast", "--enable-fast=none",
                                                "--enable-fast=O0", "--enable-g=all",
                                                "--enable-g=most"};
    if (!strcmp(mpi->mpich_device, "ch3:sock"))
        ll_find(findings, LL_FOUND_SLOW_MPI_BUILD,
                "Unless ranks outnumber cores, use one built with `./configure --with-device=ch4`.",
                "MPICH %s was built for ch3:sock, which sends every message through TCP, even "
                "within a host.",
                mpi->mpich_version);
    for (size_t i = 0; i < LL_COUNT(for_debugging); i++) {
        if (!ll_names_meet(mpi->mpich_configure, for_debugging[i]))
            continue;
        ll_find(findings, LL_FOUND_SLOW_MPI_BUILD,
                "Use one built with `./configure --enable-fast=O2,ndebug --enable-g=none`.",
                "MPICH %s was built for debugging, with %s.", mpi->mpich_version, for_debugging[i]);
        return;
    }
}

void ll_judge_libraries(const struct ll_facts *facts, struct ll_findings *findings)
{
    judge_providers(facts, findings);
    judge_ucx(facts, findings);
    judge_mpi_settings(facts, findings);
    judge_mpich_build(&facts->libraries, findings);
}
