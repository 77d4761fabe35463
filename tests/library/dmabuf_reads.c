/*
 * Native code reads a dma-buf only with whole rows' copies, and each row once. The buffer
 * here holds no picture: this program's memcpy() supplies one from elsewhere, and counts the bytes.
 */
#include "filter/dmabuf.h"
#include "support/dmabufs.h"

enum {
    WIDTH = 1920,
    HEIGHT = 1080,
};

static const ep_memory *watched;
static const uint8_t *true_pixels;
static atomic_size_t bytes_read;

void *__real_memcpy(void *to, const void *from, size_t size);
void *__wrap_memcpy(void *to, const void *from, size_t size);

void *__wrap_memcpy(void *to, const void *from, size_t size)
{
    const uintptr_t offset = watched ? (uintptr_t)from - (uintptr_t)watched->bytes : 0;
    if (!watched || offset >= watched->size)
        return __real_memcpy(to, from, size);
    bytes_read += size;
    return __real_memcpy(to, true_pixels + offset, size);
}

static void check_reads(ep_params params)
{
    uint64_t seed = 3;
    params.threads = 8;
    ep_context *context = open_or_fail(&params);
    sample sample = sample_draw(&params, EP_FORMAT_GREY, WIDTH, HEIGHT, NOISE, &seed);
    placed from = place(context, &sample, &sample.input, (layout){0, 1, 1});
    true_pixels = sample.input.planes[0].bytes;
    watched = from.buffer.memory;
    bytes_read = 0;
    ep_frame *frame;
    assert_int_equal(ep_acquire_image(context, &from.image, NULL, 0, 0, &frame, NULL), EP_OK);
    assert_int_equal(ep_submit(context, frame, NULL), EP_OK);
    expect_sample(context, &sample);
    watched = NULL;
    assert_int_equal(bytes_read, WIDTH * HEIGHT);
    dmabuf_close(&from.buffer);
    sample_free(&sample);
    ep_close(&context);
}

TEST(each_byte_is_read_once)
{
    ep_params wide = test_params(), widest = test_params(), unblurred = test_params();
    unblurred.blur = 1;
    wide.sigma = 2;
    widest.blur = 63;
    check_reads(test_params());
    check_reads(canny(30, 100));
    check_reads(unblurred);
    check_reads(wide);
    check_reads(widest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_byte_is_read_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
