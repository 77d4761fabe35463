/*
 * npp FRAMES WIDTH HEIGHT COUNT OUTPUT: prints the seconds that NPP's gaussian and sobel take on
 * COUNT frames that are already on the GPU, and saves the first 16-bit result. Like edgepipe, it
 * gets eight frames in rotation and four streams.
 */
#include <cuda_runtime_api.h>
#include <nppi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), exit(1)))

enum {
    FRAMES = 8,
    STREAMS = 4,
};

typedef struct frame {
    void *input, *blurred, *edges;
} frame;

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

static double run(const frame *frames, const NppStreamContext *streams, NppiSize size, long count)
{
    const NppiPoint origin = {0, 0};
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long i = 0; i < count; i++) {
        const frame *frame = &frames[i % FRAMES];
        REQUIRE(nppiFilterGaussBorder_8u_C1R_Ctx(frame->input, size.width, size, origin,
                                                 frame->blurred, size.width, size,
                                                 NPP_MASK_SIZE_5_X_5, NPP_BORDER_REPLICATE,
                                                 streams[i % STREAMS]) == NPP_SUCCESS);
        REQUIRE(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
                    frame->blurred, size.width, size, origin, NULL, 0, NULL, 0, frame->edges,
                    2 * size.width, NULL, 0, size, NPP_MASK_SIZE_3_X_3, nppiNormL1,
                    NPP_BORDER_REPLICATE, streams[i % STREAMS]) == NPP_SUCCESS);
    }
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) * 1e-9;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 6);
    const NppiSize size = {(int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10)};
    const size_t bytes = (size_t)size.width * (size_t)size.height;
    FILE *input = fopen(argv[1], "rb"), *output = fopen(argv[5], "wb");
    void *host = malloc(2 * bytes);
    REQUIRE(input && output && host);

    frame frames[FRAMES];
    NppStreamContext streams[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        streams[i] = open_stream();
    for (frame *frame = frames; frame < frames + FRAMES; frame++) {
        REQUIRE(!cudaMalloc(&frame->input, bytes) && !cudaMalloc(&frame->blurred, bytes) &&
                !cudaMalloc(&frame->edges, 2 * bytes) && fread(host, bytes, 1, input) == 1);
        REQUIRE(cudaMemcpy(frame->input, host, bytes, cudaMemcpyHostToDevice) == cudaSuccess);
    }
    run(frames, streams, size, 1000);
    printf("%.9f\n", run(frames, streams, size, strtol(argv[4], NULL, 10)));
    REQUIRE(cudaMemcpy(host, frames->edges, 2 * bytes, cudaMemcpyDeviceToHost) == cudaSuccess);
    REQUIRE(fwrite(host, 2 * bytes, 1, output) == 1 && fclose(output) == 0);
    free(host);
    return fclose(input) != 0;
}
