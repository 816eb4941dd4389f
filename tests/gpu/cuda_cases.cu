/* A CUDA program that waits in every way that Lull hooks. It needs a real GPU.
 *
 *   cuda_cases [KERNEL_US [CYCLES]]
 *
 * Prints, for each case: its name, a checksum of its results and return codes, the microseconds
 * a cycle took, and the share of a core that it used. */
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <cuda_runtime.h>
#include <thread>
#include <vector>

namespace
{

constexpr int WORDS = 256;
constexpr size_t LARGE = 4 << 20;
long long kernel_ns = 5000000;
int cycles = 40;

__global__ void churn(unsigned *data, long long ns)
{
    long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < ns);
    data[threadIdx.x] = data[threadIdx.x] * 31 + threadIdx.x;
}

__global__ void hold_until(volatile int *released)
{
    while (!*released)
        continue;
}

struct Bench {
    unsigned *device = nullptr, *pinned = nullptr, *spare = nullptr;
    std::vector<unsigned> pageable = std::vector<unsigned>(LARGE / sizeof(unsigned));
    cudaStream_t stream = nullptr;
    cudaEvent_t event = nullptr;
    cudaGraphExec_t graph = nullptr;
    uint64_t sum = 0;

    Bench()
    {
        note(cudaMalloc(&device, WORDS * sizeof *device));
        note(cudaMalloc(&spare, LARGE));
        note(cudaMemset(device, 1, WORDS * sizeof *device));
        note(cudaMallocHost(&pinned, WORDS * sizeof *pinned));
        note(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        note(cudaEventCreate(&event));
        note(cudaDeviceSynchronize());
    }
    void note(uint64_t value)
    {
        sum = sum * 1000003 + value;
    }
    void launch(cudaStream_t on)
    {
        churn<<<1, WORDS, 0, on>>>(device, kernel_ns);
    }
    void capture(cudaStreamCaptureMode mode)
    {
        cudaGraph_t recorded;
        note(cudaStreamBeginCapture(stream, mode));
        launch(stream);
        note(cudaStreamEndCapture(stream, &recorded));
        if (graph)
            note(cudaGraphExecDestroy(graph));
        note(cudaGraphInstantiate(&graph, recorded, 0));
        note(cudaGraphDestroy(recorded));
    }
};

void stream_sync(Bench &b)
{
    b.launch(b.stream);
    b.note(cudaStreamSynchronize(b.stream));
}

void default_stream_sync(Bench &b)
{
    b.launch(nullptr);
    b.note(cudaStreamSynchronize(nullptr));
}

void event_sync(Bench &b)
{
    b.launch(b.stream);
    b.note(cudaEventRecord(b.event, b.stream));
    b.note(cudaEventSynchronize(b.event));
}

void device_sync(Bench &b)
{
    b.launch(b.stream);
    b.note(cudaDeviceSynchronize());
}

void copy_to_host(Bench &b)
{
    b.launch(nullptr);
    b.note(cudaMemcpy(b.pageable.data(), b.device, WORDS * 4, cudaMemcpyDeviceToHost));
    b.note(b.pageable[7]);
}

void copy_default_kind(Bench &b)
{
    b.launch(nullptr);
    b.note(cudaMemcpy(b.pinned, b.device, WORDS * 4, cudaMemcpyDefault));
    b.note(b.pinned[7]);
}

void copy_2d(Bench &b)
{
    b.launch(nullptr);
    b.note(cudaMemcpy2D(b.pageable.data(), 64, b.device, 128, 64, 8, cudaMemcpyDeviceToHost));
    b.note(b.pageable[20]);
}

void copy_async_pageable(Bench &b)
{
    b.launch(b.stream);
    b.note(cudaMemcpyAsync(b.pageable.data(), b.device, 64, cudaMemcpyDeviceToHost, b.stream));
    b.note(cudaStreamSynchronize(b.stream));
    b.note(b.pageable[7]);
}

void copy_from_host(Bench &b)
{
    b.launch(nullptr);
    b.note(cudaMemcpy(b.spare, b.pageable.data(), LARGE, cudaMemcpyHostToDevice));
}

/* The kernel ends only after the copy has returned, so a copy that waited would hang. */
void pinned_copy_stays_async(Bench &b)
{
    volatile int *released = reinterpret_cast<int *>(b.pinned);
    *released = 0;
    hold_until<<<1, 1, 0, b.stream>>>(released);
    b.note(cudaMemcpyAsync(b.pinned + 16, b.device, 64, cudaMemcpyDeviceToHost, b.stream));
    *released = 1;
    stream_sync(b);
}

void stream_query_loop(Bench &b)
{
    b.launch(b.stream);
    while (cudaStreamQuery(b.stream) == cudaErrorNotReady)
        continue;
}

void event_query_loop(Bench &b)
{
    b.launch(b.stream);
    b.note(cudaEventRecord(b.event, b.stream));
    while (cudaEventQuery(b.event) == cudaErrorNotReady)
        continue;
}

void graph_launch(Bench &b)
{
    if (!b.graph)
        b.capture(cudaStreamCaptureModeGlobal);
    b.note(cudaGraphLaunch(b.graph, b.stream));
    b.note(cudaStreamSynchronize(b.stream));
}

/* One thread waits for its stream while another captures. */
void capture_beside_wait(Bench &b)
{
    static Bench other;
    std::thread waiter([] { stream_sync(other); });
    timespec pause = {0, kernel_ns / 4 % 1000000000};
    nanosleep(&pause, nullptr);
    b.capture(cudaStreamCaptureModeThreadLocal);
    graph_launch(b);
    waiter.join();
    b.note(other.sum);
}

double seconds(clockid_t clock)
{
    timespec t;
    clock_gettime(clock, &t);
    return static_cast<double>(t.tv_sec) + static_cast<double>(t.tv_nsec) * 1e-9;
}

void run(const char *name, void (*cycle)(Bench &), int threads = 1)
{
    int devices = 1;
    cudaGetDeviceCount(&devices);
    std::vector<Bench *> benches;
    for (int i = 0; i < threads; i++) {
        cudaSetDevice(i % devices);
        benches.push_back(new Bench);
    }
    double wall = 0, cpu = 0;
    auto loop = [&](int i) {
        cudaSetDevice(i % devices);
        for (int n = -4; n < cycles; n++) {
            if (!n && !i) {
                wall = seconds(CLOCK_MONOTONIC);
                cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
            }
            cycle(*benches[i]);
        }
    };
    std::vector<std::thread> others;
    for (int i = 1; i < threads; i++)
        others.emplace_back(loop, i);
    loop(0);
    wall = seconds(CLOCK_MONOTONIC) - wall;
    cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    for (auto &thread : others)
        thread.join();
    Bench &first = *benches[0];
    for (Bench *b : benches) {
        first.note(cudaMemcpy(b->pinned, b->device, WORDS * 4, cudaMemcpyDeviceToHost));
        first.note(b->sum + b->pinned[WORDS - 1]);
    }
    first.note(cudaGetLastError());
    std::printf("%s %016llx %.1f %.3f\n", name, static_cast<unsigned long long>(first.sum),
                wall / cycles * 1e6, cpu / wall / threads);
}

} // namespace

int main(int argc, char **argv)
{
    kernel_ns = argc > 1 ? std::atoll(argv[1]) * 1000 : kernel_ns;
    cycles = argc > 2 ? std::atoi(argv[2]) : cycles;
    if (cudaFree(nullptr) != cudaSuccess) {
        std::fputs("no CUDA device\n", stderr);
        return 77;
    }
#define RUN(cycle) run(#cycle, cycle)
    RUN(stream_sync);
    RUN(default_stream_sync);
    RUN(event_sync);
    RUN(device_sync);
    RUN(copy_to_host);
    RUN(copy_default_kind);
    RUN(copy_2d);
    RUN(copy_async_pageable);
    RUN(copy_from_host);
    RUN(pinned_copy_stays_async);
    RUN(stream_query_loop);
    RUN(event_query_loop);
    RUN(graph_launch);
    RUN(capture_beside_wait);
    run("four_threads", stream_sync, 4);
}
