/* Closing libfabric's objects, each before those that it is bound to. */
#include "lib/remote/fabric/fabric.h"

#include <stdlib.h>
#include <sys/mman.h>

/* What cannot be closed stays reachable, so that a leak checker does not report it. */
static void *_Atomic left_open __attribute__((used));

/* Every object begins with its fid. After one refusal the rest are still in use, and stay open. */
static int close_object(struct ll_fabric *fabric, const char *name, void *object, int status)
{
    if (!object || fabric->abandoned || fabric->stuck)
        return status;
    int code = fi_close(object);
    fabric->stuck = code != 0;
    return status ? status : ll_fabric_check(fabric, name, code);
}

#define CLOSE(field) close_object(fabric, "fi_close of the " #field, fabric->field, status)

/* fi_mr(3): a region that is bound to an endpoint is closed before it. Any other is closed after
 * it, when no request can be using the region. */
int ll_fabric_close_endpoint(struct ll_fabric *fabric, int status)
{
    if (fabric->registration && fabric->info->domain_attr->mr_mode & FI_MR_ENDPOINT) {
        status = CLOSE(registration);
        fabric->registration = NULL;
    }
    status = CLOSE(endpoint);
    if (fabric->abandoned)
        left_open = fabric->endpoint;
    if (!fabric->stuck)
        fabric->endpoint = NULL;
    return status;
}

int ll_fabric_disconnect(struct ll_fabric *fabric, int status)
{
    if (!fabric->failure)
        status = ll_fabric_close_endpoint(fabric, status);
    else if (fabric->stuck && !status)
        status = ll_fabric_failed(fabric);
    status = CLOSE(registration);
    status = CLOSE(counter);
    status = CLOSE(requests);
    status = CLOSE(queue);
    status = CLOSE(addresses);
    status = CLOSE(domain);
    status = CLOSE(fabric);
    if (fabric->stuck) { /* so the provider may yet use the region, a context or an operand */
        left_open = fabric;
        return status;
    }
    ll_fabric_free_info(fabric->info);
    if (fabric->transport.region)
        munmap(fabric->transport.region, fabric->mapped_bytes);
    free(fabric->contexts);
    free(fabric->staging);
    free(fabric->peers);
    free(fabric->to_read_back);
    free(fabric);
    return status;
}
