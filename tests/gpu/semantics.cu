/* What CUDA's waits mean with threads, captures and rarer calls. It needs a real GPU.
 *
 *   semantics list | about | CASE
 *
 * A case prints one line of codes, values and times. Every kernel ends by itself. */
#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <functional>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

typedef long long ll;
constexpr ll US = 1000, MS = 1000000;
constexpr size_t BIG = 16 << 20;
static double now(clockid_t c = CLOCK_MONOTONIC)
{
    timespec t;
    clock_gettime(c, &t);
    return t.tv_sec * 1e3 + t.tv_nsec * 1e-6;
}
static void nap(double ms)
{
    usleep((useconds_t)(ms * 1000));
}
static std::string result;
static double wall0, cpu0;
static void start()
{
    wall0 = now();
    cpu0 = now(CLOCK_PROCESS_CPUTIME_ID);
}
static void say(const char *f, ...)
{
    char b[400];
    va_list a;
    va_start(a, f);
    vsnprintf(b, sizeof b, f, a);
    va_end(a);
    result += b;
    result += ' ';
}
#define OK(x)                                               \
    do {                                                    \
        int e_ = (int)(x);                                  \
        if (e_) {                                           \
            say("SETUP-FAILED(line %d: %d)", __LINE__, e_); \
        }                                                   \
    } while (0)

__device__ ll timer()
{
    ll t;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(t));
    return t;
}
__global__ void spin(ll ns, int *out, int value)
{
    ll t = timer();
    while (timer() - t < ns) {
    }
    if (out)
        *out = value;
}
__global__ void hold(volatile int *flag, ll most, int *timed_out)
{
    ll t = timer();
    while (!*flag && timer() - t < most) {
    }
    *timed_out = !*flag;
}
__global__ void fail(ll ns)
{
    ll t = timer();
    while (timer() - t < ns) {
    }
    assert(ns < 0);
}
__device__ int symbol;

static int *dev, *pinned;
static char *bigdev, *bigpinned;
static std::vector<char> pageable(BIG, 1), pageable2(BIG, 2);
static cudaStream_t s1, s2, b1, b2; /* s: non-blocking, b: blocking */
static cudaEvent_t ev;
static void run(cudaStream_t s, ll ns, int value = 0)
{
    spin<<<1, 1, 0, s>>>(ns, value ? dev : nullptr, value);
}
static void setup(unsigned flags = 0)
{
    if (flags)
        OK(cudaSetDeviceFlags(flags));
    OK(cudaMalloc(&dev, 4096));
    OK(cudaMalloc(&bigdev, BIG));
    OK(cudaMallocHost(&pinned, 4096));
    OK(cudaMallocHost(&bigpinned, BIG));
    OK(cudaStreamCreateWithFlags(&s1, cudaStreamNonBlocking));
    OK(cudaStreamCreateWithFlags(&s2, cudaStreamNonBlocking));
    OK(cudaStreamCreate(&b1));
    OK(cudaStreamCreate(&b2));
    OK(cudaEventCreateWithFlags(&ev, cudaEventDisableTiming));
    if (!result.empty()) {
        printf("no usable GPU: %s\n", result.c_str());
        exit(77);
    }
    pinned[0] = 1;
    run(s1, 0, 1);
    hold<<<1, 1, 0, s1>>>(pinned, 0, pinned + 1);
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(pageable.data(), bigdev, BIG, cudaMemcpyDeviceToHost));
    start();
}
template <class F> static F entry(const char *name, int version)
{
    void *p = nullptr;
    cudaGetDriverEntryPointByVersion(name, &p, version, cudaEnableLegacyStream, nullptr);
    if (!p) {
        printf("%s is not in this driver\n", name);
        exit(77);
    }
    return (F)p;
}
#define DRV(name, version) entry<decltype(&name)>(#name, version)

enum How { STREAM, EVENT, DEVICE, COPY, COPY_PINNED, COPY_ASYNC };
static cudaError_t wait_on(How how, cudaStream_t s)
{
    switch (how) {
    case STREAM:
        return cudaStreamSynchronize(s);
    case EVENT:
        return cudaEventSynchronize(ev);
    case DEVICE:
        return cudaDeviceSynchronize();
    case COPY:
        return cudaMemcpy(pageable.data(), dev, 4, cudaMemcpyDeviceToHost);
    case COPY_PINNED:
        return cudaMemcpy(pinned + 8, dev, 4, cudaMemcpyDeviceToHost);
    default:
        return cudaMemcpyAsync(pageable.data(), dev, 4, cudaMemcpyDeviceToHost, s);
    }
}

/* ---- 1. A call keeps its place among other threads' work. ---- */

/* A is 50 ms into a 200 ms wait when B begins a capture, which lasts until 350 ms. */
static void capture_during(How how, cudaStreamCaptureMode mode, bool blocking = false)
{
    setup();
    cudaStream_t mine = how == COPY || how == COPY_PINNED ? nullptr : s1,
                 theirs = blocking ? b2 : s2;
    int began = -1, ended = -1;
    double began_at = 0;
    run(mine, 200 * MS);
    cudaEventRecord(ev, mine);
    std::thread b([&] {
        cudaSetDevice(0);
        nap(50);
        cudaGraph_t g;
        began = cudaStreamBeginCapture(theirs, mode);
        began_at = now() - wall0;
        run(theirs, US);
        nap(300);
        run(theirs, US);
        ended = cudaStreamEndCapture(theirs, &g);
    });
    int waited = wait_on(how, mine);
    double at = now() - wall0;
    b.join();
    say("wait_rc=%d(at %.0fms) begin_rc=%d(at %.0fms) end_capture_rc=%d", waited, at, began,
        began_at, ended);
}

/* B keeps about 12 ms of 4 ms kernels queued for 1 s. A makes one wait at a time, and times it. */
static void fed(How how, cudaStream_t *mine_, cudaStream_t *theirs_)
{
    setup();
    cudaStream_t mine = mine_ ? *mine_ : nullptr, theirs = theirs_ ? *theirs_ : nullptr;
    std::atomic<bool> done{false};
    std::thread b([&] {
        cudaSetDevice(0);
        cudaEvent_t e[3];
        for (auto &x : e)
            cudaEventCreateWithFlags(&x, cudaEventDisableTiming);
        for (int i = 0; now() - wall0 < 1000; i++) {
            while (cudaEventQuery(e[i % 3]) == cudaErrorNotReady)
                nap(0.2);
            run(theirs, 4 * MS);
            cudaEventRecord(e[i % 3], theirs);
            if (how == EVENT)
                cudaEventRecord(ev, theirs);
        }
        done = true;
    });
    nap(50);
    int n = 0, rc = 0;
    double worst = 0, sum = 0;
    while (!done) {
        if (how != EVENT)
            run(mine, 10 * US);
        double t = now();
        rc |= wait_on(how, mine);
        t = now() - t;
        worst = std::max(worst, t);
        sum += t;
        n++;
    }
    b.join();
    say("rc=%d waits=%d mean=%.1fms worst=%.1fms", rc, n, sum / std::max(n, 1), worst);
}

/* During A's wait, B queues a kernel that ends when A has returned (or after 1 s: a deadlock). */
static void later_work(How how)
{
    setup();
    cudaStream_t s = how == COPY || how == COPY_PINNED ? nullptr : s1;
    volatile int *flag = pinned;
    *flag = 0;
    pinned[1] = -1;
    run(s, 150 * MS);
    cudaEventRecord(ev, s);
    std::thread b([&] {
        cudaSetDevice(0);
        nap(50);
        hold<<<1, 1, 0, s>>>(pinned, 1000 * MS, pinned + 1);
        cudaEventRecord(ev, s);
    });
    int rc = wait_on(how, s);
    double at = now() - wall0;
    *flag = 1;
    b.join();
    cudaDeviceSynchronize();
    say("rc=%d returned_at=%.0fms deadlock=%d", rc, at, pinned[1]);
}

/* A's copy follows a kernel that stores 111. 50 ms into it, B queues one that stores 222. */
static void copy_order(How how)
{
    setup();
    cudaStream_t s = how == COPY_ASYNC ? s1 : nullptr;
    std::string seen;
    for (int i = 0; i < 6; i++) {
        run(s, 120 * MS, 111);
        std::thread b([&] {
            cudaSetDevice(0);
            nap(50);
            run(s, 0, 222);
        });
        OK(wait_on(how, s));
        b.join();
        cudaStreamSynchronize(s);
        seen += (i ? "," : "") +
                std::to_string(how == COPY_PINNED ? pinned[8] : *(int *)pageable.data());
    }
    say("read=%s", seen.c_str());
}

/* A wait must not hold up an unrelated thread's streams. */
static void bystander(How how, unsigned stream_flags)
{
    setup();
    std::vector<cudaStream_t> streams(12);
    for (auto &s : streams) {
        cudaStreamCreateWithFlags(&s, stream_flags);
        run(s, 0);
    }
    cudaDeviceSynchronize();
    start();
    double worst = 0;
    int n = 0;
    run(stream_flags ? s1 : b1, 400 * MS);
    std::thread b([&] {
        cudaSetDevice(0);
        nap(50);
        for (; now() - wall0 < 300; n++) {
            cudaStream_t s = streams[n % streams.size()];
            double t = now();
            run(s, 10 * US);
            cudaStreamSynchronize(s);
            worst = std::max(worst, now() - t);
            nap(1);
        }
    });
    int rc = wait_on(how, nullptr);
    double at = now() - wall0;
    b.join();
    say("rc=%d returned_at=%.0fms bystander_kernels=%d bystander_worst=%.2fms", rc, at, n, worst);
}

/* ---- 2. Where does the time go? 25 cycles of a 20 ms kernel and one call. ---- */
static void cycles(
    cudaStream_t s, std::function<int()> call, std::function<void()> before = [] {})
{
    double in = 0, cpu = 0;
    int rc = 0;
    const int N = 25, WARM = 5;
    for (int i = -WARM; i < N; i++) {
        before();
        if (!i) {
            start();
            in = cpu = 0;
        }
        run(s, 20 * MS);
        double t = now(), c = now(CLOCK_THREAD_CPUTIME_ID);
        rc |= call();
        in += now() - t;
        cpu += now(CLOCK_THREAD_CPUTIME_ID) - c;
        cudaStreamSynchronize(s);
    }
    say("rc=%d in_call=%.2fms cpu_in_call=%.2fms", rc, in / N, cpu / N);
}
static void plain()
{
    cycles(s1, [] { return cudaStreamSynchronize(s1); });
}
static void copy(void *to, const void *from, size_t n, cudaMemcpyKind kind)
{
    cycles(nullptr, [=] { return cudaMemcpy(to, from, n, kind); });
}
static void copy_async(void *to, const void *from, size_t n, cudaMemcpyKind kind)
{
    cycles(s1, [=] { return cudaMemcpyAsync(to, from, n, kind, s1); });
}

/* ---- 3. Programs that already block. ---- */
static void lengths(unsigned flags, bool event, ll least, ll most)
{
    setup(flags);
    cudaEvent_t e;
    cudaEventCreateWithFlags(&e, cudaEventDisableTiming | cudaEventBlockingSync);
    srand(1);
    int n = 0, rc = 0;
    for (ll total = 0; total < 1000 * MS; n++) {
        ll ns = least + (ll)((most - least) * (rand() / (double)RAND_MAX));
        total += ns + 30 * US;
        run(s1, ns);
        if (event)
            cudaEventRecord(e, s1);
        rc |= event ? cudaEventSynchronize(e) : cudaStreamSynchronize(s1);
    }
    say("rc=%d waits=%d", rc, n);
}

/* ---- 4. cuGetProcAddress against Lull's table (calls.def), under Lull or not. ---- */
static void lookup()
{
    setup();
    struct Row {
        const char *family, *name, *suffix;
        int since;
    };
    static const Row rows[] = {
#define CALL(name, family, since, ...) {#family, #name, "", since},
#define TWIN(name, suffix, family, since, ...) {#family, #name, #suffix, since},
#include "../../src/hook/runtimes/cuda/calls.def"
    };
    void *lib = dlopen("libcuda.so.1", RTLD_NOW);
    auto get = (CUresult(*)(const char *, void **, int, cuuint64_t, void *))dlsym(
        lib, "cuGetProcAddress_v2");
    int driver = 0, asked = 0, differ = 0;
    cudaDriverGetVersion(&driver);
    std::string which;
    for (const Row &row : rows)
        for (int v = 2000; v <= driver; v += v % 1000 == 90 ? 910 : 10)
            for (int flags = 0; flags < 3; flags++) {
                const Row *best = nullptr;
                for (const Row &r : rows)
                    if (!strcmp(r.family, row.family) && r.since <= v)
                        best = &r;
                void *p = nullptr;
                if (best != &row || get(row.family, &p, v, flags, nullptr) || !p)
                    continue;
                std::string name =
                    std::string(row.name) + (flags == 2 && v >= 7000 ? row.suffix : "");
                asked++;
                if (p != dlsym(lib, name.c_str()) &&
                    (differ++, which.find(name + "@") == std::string::npos) && which.size() < 250)
                    which += name + "@" + std::to_string(v) + "/" + std::to_string(flags) + ",";
            }
    say("driver=%d asked=%d differ_from_dlsym=%d %s", driver, asked, differ, which.c_str());
}

static void green(int how)
{
    setup();
    CUdevResource all, part;
    unsigned n = 1;
    CUdevResourceDesc desc;
    CUgreenCtx g;
    CUcontext c;
    CUstream s;
    OK(DRV(cuDeviceGetDevResource, 12040)(0, &all, CU_DEV_RESOURCE_TYPE_SM));
    OK(DRV(cuDevSmResourceSplitByCount, 12040)(&part, &n, &all, nullptr, 0, 16));
    OK(DRV(cuDevResourceGenerateDesc, 12040)(&desc, &part, 1));
    OK(DRV(cuGreenCtxCreate, 12040)(&g, desc, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    if (!result.empty())
        return;
    OK(DRV(cuCtxFromGreenCtx, 12040)(&c, g));
    OK(DRV(cuGreenCtxStreamCreate, 12050)(&s, g, CU_STREAM_NON_BLOCKING, 0));
    if (how == 2)
        OK(DRV(cuCtxSetCurrent, 4000)(c));
    auto sync = entry<CUresult (*)(CUcontext)>("cuCtxSynchronize", 13000);
    cycles(s, [=] {
        return how == 0   ? (int)cudaStreamSynchronize(s)
               : how == 3 ? (int)sync(c)
                          : (int)cudaDeviceSynchronize();
    });
}

static const struct Case {
    const char *name, *about;
    void (*body)();
} cases[] = {
    {"control", "a plain stream wait",
     [] {
         setup();
         plain();
     }},

    {"fed_stream", "another thread keeps the same stream busy", [] { fed(STREAM, &s1, &s1); }},
    {"fed_default", "the same on the legacy default stream", [] { fed(STREAM, nullptr, nullptr); }},
    {"fed_memcpy", "the same with cudaMemcpy to pageable memory",
     [] { fed(COPY, nullptr, nullptr); }},
    {"fed_memcpy_other", "cudaMemcpy (pinned) while another thread feeds its OWN blocking stream",
     [] { fed(COPY_PINNED, nullptr, &b2); }},
    {"fed_item", "cudaMemcpyAsync to pageable memory, as tensor.item() does",
     [] { fed(COPY_ASYNC, nullptr, nullptr); }},
    {"fed_event", "the event is recorded again and again", [] { fed(EVENT, &s1, &s1); }},
    {"fed_device", "cudaDeviceSynchronize beside a feeder", [] { fed(DEVICE, &s1, &s2); }},
    {"later_stream", "work queued after the wait began needs the waiter to return",
     [] { later_work(STREAM); }},
    {"later_event", "the same, event", [] { later_work(EVENT); }},
    {"later_device", "the same, device", [] { later_work(DEVICE); }},
    {"later_memcpy", "the same, cudaMemcpy", [] { later_work(COPY_PINNED); }},
    {"order_pageable", "a copy reads 111, and not a later kernel's 222", [] { copy_order(COPY); }},
    {"order_pinned", "the same, pinned", [] { copy_order(COPY_PINNED); }},
    {"order_async", "the same, async to pageable", [] { copy_order(COPY_ASYNC); }},
    {"capture_stream", "a global capture begins during a stream wait",
     [] { capture_during(STREAM, cudaStreamCaptureModeGlobal); }},
    {"capture_event", "the same, event wait",
     [] { capture_during(EVENT, cudaStreamCaptureModeGlobal); }},
    {"capture_device", "a thread-local capture begins during a device wait",
     [] { capture_during(DEVICE, cudaStreamCaptureModeThreadLocal); }},
    {"capture_memcpy", "a relaxed capture of a blocking stream begins during cudaMemcpy",
     [] { capture_during(COPY_PINNED, cudaStreamCaptureModeRelaxed, true); }},
    {"bystander_device", "other streams run during a device wait",
     [] { bystander(DEVICE, cudaStreamNonBlocking); }},
    {"bystander_legacy", "blocking streams run during a wait for the legacy one",
     [] { bystander(STREAM, 0); }},

    {"blocking_random", "cudaDeviceScheduleBlockingSync, 1-8 ms at random",
     [] { lengths(cudaDeviceScheduleBlockingSync, false, MS, 8 * MS); }},
    {"blocking_fixed", "the same, always 2 ms",
     [] { lengths(cudaDeviceScheduleBlockingSync, false, 2 * MS, 2 * MS); }},
    {"blocking_event", "cudaEventBlockingSync, 1-8 ms at random",
     [] { lengths(0, true, MS, 8 * MS); }},

    {"leak_destroy", "a capturing stream is destroyed",
     [] {
         setup();
         OK(cudaStreamBeginCapture(s2, cudaStreamCaptureModeRelaxed));
         run(s2, 0);
         say("destroy_rc=%d", cudaStreamDestroy(s2));
         plain();
     }},
    {"leak_reset", "cudaDeviceReset during a capture",
     [] {
         setup();
         OK(cudaStreamBeginCapture(s2, cudaStreamCaptureModeRelaxed));
         int rc = cudaDeviceReset();
         setup();
         say("reset_rc=%d", rc);
         plain();
     }},
    {"leak_invalid", "a capture is invalidated, then ended",
     [] {
         setup();
         cudaGraph_t g;
         OK(cudaStreamBeginCapture(s2, cudaStreamCaptureModeGlobal));
         say("sync_rc=%d", cudaStreamSynchronize(s2));
         say("end_rc=%d", cudaStreamEndCapture(s2, &g));
         cudaGetLastError();
         plain();
     }},

    {"launch_queue", "6000 launches of 200 us without a wait",
     [] {
         setup();
         for (int i = 0; i < 6000; i++)
             run(s1, 200 * US);
         say("in_launches=%.0fms", now() - wall0);
         say("rc=%d", cudaStreamSynchronize(s1));
     }},
    {"graph_queue", "300 launches of a 4 ms, 20-kernel graph without a wait",
     [] {
         setup();
         cudaGraph_t g;
         cudaGraphExec_t x;
         cudaStreamBeginCapture(s1, cudaStreamCaptureModeGlobal);
         for (int i = 0; i < 20; i++)
             run(s1, 200 * US);
         cudaStreamEndCapture(s1, &g);
         OK(cudaGraphInstantiate(&x, g, 0));
         start();
         for (int i = 0; i < 300; i++)
             cudaGraphLaunch(x, s1);
         say("in_launches=%.0fms", now() - wall0);
         say("rc=%d", cudaStreamSynchronize(s1));
     }},
    {"launch_blocking", "CUDA_LAUNCH_BLOCKING=1",
     [] {
         setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
         setup();
         plain();
     }},
    {"free", "cudaFree waits for the device",
     [] {
         setup();
         static void *p;
         cycles(
             s1, [] { return cudaFree(p); }, [] { cudaMalloc(&p, BIG); });
     }},
    {"free_host", "cudaFreeHost",
     [] {
         setup();
         static void *p;
         cycles(
             s1, [] { return cudaFreeHost(p); }, [] { cudaMallocHost(&p, 1 << 20); });
     }},
    {"unregister", "cudaHostUnregister",
     [] {
         setup();
         cycles(
             s1, [] { return cudaHostUnregister(pageable2.data()); },
             [] { cudaHostRegister(pageable2.data(), 1 << 20, 0); });
     }},
    {"h2d_async_1m", "async from pageable, 1 MiB",
     [] {
         setup();
         copy_async(bigdev, pageable.data(), 1 << 20, cudaMemcpyHostToDevice);
     }},
    {"h2d_async_16m", "the same, 16 MiB",
     [] {
         setup();
         copy_async(bigdev, pageable.data(), BIG, cudaMemcpyHostToDevice);
     }},
    {"h2h_async", "async, pinned to pinned",
     [] {
         setup();
         copy_async(bigpinned, bigpinned + 4096, 4096, cudaMemcpyDefault);
     }},
    {"h2h_sync", "pageable to pageable",
     [] {
         setup();
         copy(pageable.data(), pageable2.data(), 4096, cudaMemcpyDefault);
     }},
    {"h2d_pinned_small", "pinned, 64 bytes",
     [] {
         setup();
         copy(dev, pinned, 64, cudaMemcpyHostToDevice);
     }},
    {"h2d_pageable_small", "pageable, 64 bytes",
     [] {
         setup();
         copy(dev, pageable.data(), 64, cudaMemcpyHostToDevice);
     }},
    {"d2d_pinned", "DeviceToDevice kind with a mapped host target",
     [] {
         setup();
         copy(pinned, dev, 64, cudaMemcpyDeviceToDevice);
     }},
    {"memset_pinned", "cudaMemset of pinned memory is synchronous",
     [] {
         setup();
         cycles(nullptr, [] { return cudaMemset(pinned, 0, 64); });
     }},
    {"from_symbol", "cudaMemcpyFromSymbol",
     [] {
         setup();
         cycles(nullptr, [] { return cudaMemcpyFromSymbol(pageable.data(), symbol, 4); });
     }},
    {"from_array", "cuMemcpyAtoH",
     [] {
         setup();
         static cudaArray_t a;
         auto d = cudaCreateChannelDesc<float>();
         OK(cudaMallocArray(&a, &d, 256));
         auto f = entry<CUresult (*)(void *, CUarray, size_t, size_t)>("cuMemcpyAtoH", 3020);
         cycles(nullptr, [=] { return (int)f(pageable.data(), (CUarray)a, 0, 64); });
     }},
    {"batch_copy", "cudaMemcpyBatchAsync to pageable memory",
     [] {
         setup();
         cycles(s1, [] {
             void *to = pageable.data();
             const void *from = dev;
             size_t n = 64, first = 0;
             cudaMemcpyAttributes a = {};
             a.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
             return cudaMemcpyBatchAsync(&to, &from, &n, 1, &a, &first, 1, s1);
         });
     }},
    {"implicit_legacy", "cudaMemcpy waits for a blocking stream's kernel",
     [] {
         setup();
         cycles(b1, [] { return wait_on(COPY, nullptr); });
     }},
    {"per_thread", "cudaStreamPerThread by name",
     [] {
         setup();
         cycles(cudaStreamPerThread, [] { return cudaStreamSynchronize(cudaStreamPerThread); });
     }},
    {"host_func", "a host callback ends the stream",
     [] {
         setup();
         cycles(s1, [] {
             cudaLaunchHostFunc(
                 s1, [](void *) { nap(2); }, nullptr);
             return cudaStreamSynchronize(s1);
         });
     }},
    {"many_streams", "device sync with 256 streams in use",
     [] {
         setup();
         static cudaStream_t s[256];
         for (auto &x : s)
             cudaStreamCreateWithFlags(&x, cudaStreamNonBlocking);
         cudaDeviceSynchronize();
         start();
         for (int i = 0; i < 400; i++) {
             for (auto x : s)
                 run(x, 0);
             run(s1, 500 * US);
             cudaDeviceSynchronize();
         }
         say("rc=%d", cudaGetLastError());
     }},
    {"green_stream", "stream of a green context", [] { green(0); }},
    {"green_primary", "device sync of the primary context, work in a green one", [] { green(1); }},
    {"green_current", "device sync with the green context current", [] { green(2); }},
    {"green_v2", "cuCtxSynchronize_v2 of a context that is not current", [] { green(3); }},
    {"flags", "the runtime reads back the flags that were set, also across a reset",
     [] {
         for (unsigned flags : {0U, 1U, 4U, 2U, 3U, 0U}) {
             unsigned before = 99, after = 99;
             cudaGetDeviceFlags(&before);
             int rc = cudaSetDeviceFlags(flags);
             cudaFree(nullptr);
             cudaGetDeviceFlags(&after);
             say("before=%u rc=%d after=%u", before, rc, after);
             if (flags < 2)
                 cudaDeviceReset();
         }
         start();
     }},
    {"created", "a context that the program creates",
     [] {
         CUcontext c;
         setup();
         OK(entry<CUresult (*)(CUcontext *, void *, unsigned, int)>("cuCtxCreate",
                                                                    12050)(&c, nullptr, 0, 0));
         cycles(nullptr, [] { return cudaDeviceSynchronize(); });
     }},
    {"sticky_assert", "a device assert during a wait",
     [] {
         setup();
         cudaFuncAttributes a;
         cudaFuncGetAttributes(&a, fail);
         fail<<<1, 1, 0, s1>>>(50 * MS);
         say("device=%d", cudaDeviceSynchronize());
         say("stream=%d", cudaStreamSynchronize(s1));
         say("copy=%d", wait_on(COPY, nullptr));
         say("last=%d", cudaGetLastError());
     }},
    {"lookup", "cuGetProcAddress at every version and flag against calls.def", lookup},
};

int main(int argc, char **argv)
{
    const char *want = argc > 1 ? argv[1] : "about";
    bool list = !strcmp(want, "list"), about = !strcmp(want, "about");
    for (const Case &c : cases) {
        if (list)
            puts(c.name);
        if (about)
            printf("%-19s %s\n", c.name, c.about);
        if (strcmp(want, c.name))
            continue;
        alarm(15);
        c.body();
        double wall = now() - wall0, cpu = now(CLOCK_PROCESS_CPUTIME_ID) - cpu0;
        printf("%-19s %swall=%.0fms cpu=%.0fms (%.0f%%)\n", c.name, result.c_str(), wall, cpu,
               100 * cpu / wall);
        return 0;
    }
    return list || about ? 0 : 2;
}
