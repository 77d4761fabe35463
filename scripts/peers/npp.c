/*
 * npp FRAMES WIDTH HEIGHT COUNT OUTPUT [LOW HIGH]: prints the seconds that NPP's gaussian and sobel
 * take on COUNT frames that are already on the GPU, and saves the first 16-bit result. With two
 * thresholds, Canny takes the place of sobel, and the result has 8 bits. Like edgepipe, it gets
 * eight frames in rotation and four streams.
 */
#include <cuda_runtime_api.h>
#include <nppi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), exit(1)))

enum {
    FRAMES = 8,
    STREAMS = 4,
};

typedef struct frame {
    void *input, *blurred, *edges, *canny_scratch;
} frame;

typedef struct task {
    NppiSize size;
    bool is_canny;
    Npp16s low, high;
} task;

static NppStreamContext open_stream(void)
{
    struct cudaDeviceProp device;
    REQUIRE(cudaGetDeviceProperties(&device, 0) == cudaSuccess);
    NppStreamContext context = {.nMultiProcessorCount = device.multiProcessorCount,
                                .nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor,
                                .nMaxThreadsPerBlock = device.maxThreadsPerBlock,
                                .nSharedMemPerBlock = device.sharedMemPerBlock,
                                .nCudaDevAttrComputeCapabilityMajor = device.major,
                                .nCudaDevAttrComputeCapabilityMinor = device.minor};
    REQUIRE(cudaStreamCreate(&context.hStream) == cudaSuccess);
    return context;
}

static void filter(const task *task, const frame *frame, NppStreamContext stream)
{
    const NppiPoint origin = {0, 0};
    const NppiSize size = task->size;
    REQUIRE(nppiFilterGaussBorder_8u_C1R_Ctx(frame->input, size.width, size, origin, frame->blurred,
                                             size.width, size, NPP_MASK_SIZE_5_X_5,
                                             NPP_BORDER_REPLICATE, stream) == NPP_SUCCESS);
    if (task->is_canny)
        REQUIRE(nppiFilterCannyBorder_8u_C1R_Ctx(
                    frame->blurred, size.width, size, origin, frame->edges, size.width, size,
                    NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, task->low, task->high, nppiNormL1,
                    NPP_BORDER_REPLICATE, frame->canny_scratch, stream) == NPP_SUCCESS);
    else
        REQUIRE(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
                    frame->blurred, size.width, size, origin, NULL, 0, NULL, 0, frame->edges,
                    2 * size.width, NULL, 0, size, NPP_MASK_SIZE_3_X_3, nppiNormL1,
                    NPP_BORDER_REPLICATE, stream) == NPP_SUCCESS);
}

static double run(const task *task, const frame *frames, const NppStreamContext *streams,
                  long count)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long i = 0; i < count; i++)
        filter(task, &frames[i % FRAMES], streams[i % STREAMS]);
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) * 1e-9;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 6 || argc == 8);
    const NppiSize size = {(int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10)};
    task task = {.size = size, .is_canny = argc == 8};
    int scratch_bytes = 0;
    if (task.is_canny) {
        task.low = (Npp16s)strtol(argv[6], NULL, 10);
        task.high = (Npp16s)strtol(argv[7], NULL, 10);
        REQUIRE(nppiFilterCannyBorderGetBufferSize(size, &scratch_bytes) == NPP_SUCCESS);
    }
    const size_t bytes = (size_t)size.width * (size_t)size.height;
    const size_t result_bytes = task.is_canny ? bytes : 2 * bytes;
    FILE *input = fopen(argv[1], "rb"), *output = fopen(argv[5], "wb");
    void *host = malloc(result_bytes);
    REQUIRE(input && output && host);

    frame frames[FRAMES];
    NppStreamContext streams[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        streams[i] = open_stream();
    for (frame *frame = frames; frame < frames + FRAMES; frame++) {
        REQUIRE(!cudaMalloc(&frame->input, bytes) && !cudaMalloc(&frame->blurred, bytes) &&
                !cudaMalloc(&frame->edges, result_bytes) && fread(host, bytes, 1, input) == 1);
        /* The extra byte keeps the pointer from being NULL. */
        REQUIRE(!cudaMalloc(&frame->canny_scratch, (size_t)scratch_bytes + 1));
        REQUIRE(cudaMemcpy(frame->input, host, bytes, cudaMemcpyHostToDevice) == cudaSuccess);
    }
    run(&task, frames, streams, 1000);
    printf("%.9f\n", run(&task, frames, streams, strtol(argv[4], NULL, 10)));
    REQUIRE(cudaMemcpy(host, frames->edges, result_bytes, cudaMemcpyDeviceToHost) == cudaSuccess);
    REQUIRE(fwrite(host, result_bytes, 1, output) == 1 && fclose(output) == 0);
    free(host);
    return fclose(input) != 0;
}
