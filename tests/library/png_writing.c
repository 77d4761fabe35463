/* A PNG holds its picture, and has the same bytes on any number of threads. */
#include "support/png_files.h"
#include "support/reference.h"
#include "support/unit.h"

static uint64_t seed = 7;

/* Runs of up to `longest` bytes: long ones make the coder search for them at every byte. */
static raster draw_picture(int width, int height, int channels, int longest)
{
    const size_t stride = (size_t)width * (size_t)channels, size = stride * (size_t)height;
    uint8_t *pixels = malloc(size);
    assert_non_null(pixels);
    for (size_t at = 0, length; at < size; at += length) {
        length = 1 + (size_t)random_below(&seed, longest);
        memset(pixels + at, random_below(&seed, 256), EP_MIN(length, size - at));
    }
    return (raster){pixels, stride, width, height, channels};
}

static ep_status write_to(FILE *file, const raster *picture, int threads)
{
    return PNG_ENCODER.write(file, picture, &(image_settings){.note = "", .threads = threads},
                             NULL);
}

static byte_string written(const raster *picture, int threads)
{
    char *bytes;
    size_t size;
    FILE *file = open_memstream(&bytes, &size);
    assert_int_equal(write_to(file, picture, threads), EP_OK);
    assert_int_equal(fclose(file), 0);
    return (byte_string){(uint8_t *)bytes, size};
}

static void check(raster picture)
{
    const byte_string alone = written(&picture, 1);
    const png_outcome read =
        png_outcome_of(alone, (image_rules){.keeps_colour = true, .keeps_alpha = true}, false);
    assert_string_equal(read.error.message, "");
    assert_int_equal(read.pixels.size, picture.stride * (size_t)picture.height);
    assert_memory_equal(read.pixels.bytes, picture.pixels, read.pixels.size);
    for (int threads = 2; threads < 20; threads = 3 * threads - 1) {
        const byte_string shared = written(&picture, threads);
        assert_int_equal(shared.size, alone.size);
        assert_memory_equal(shared.bytes, alone.bytes, alone.size);
        free(shared.bytes);
    }
    free(read.pixels.bytes);
    free(alone.bytes);
    free(picture.pixels);
}

TEST(any_picture_on_any_threads)
{
    static const int LONGEST[] = {1, 20, 5000};
    for (int round = 0; round < 6; round++) {
        const int width = 1 + random_below(&seed, 2000), channels = 1 + round % 4;
        const int height = EP_MIN((1 << 20) / (width * channels) + 50, EP_MAX_SIDE);
        check(draw_picture(width, height, channels, LONGEST[round % 3]));
    }
}

TEST(the_widest_and_the_tallest)
{
    check(draw_picture(EP_MAX_SIDE, 35, 4, 3));
    check(draw_picture(33, EP_MAX_SIDE, 1, 100));
}

TEST(a_full_disk_stops_the_threads)
{
    static char disk[100000];
    const raster picture = draw_picture(2000, 1000, 1, 1);
    FILE *file = fmemopen(disk, sizeof disk, "wb");
    assert_int_equal(write_to(file, &picture, 3), EP_OK);
    assert_true(ferror(file));
    fclose(file);
    free(picture.pixels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_picture_on_any_threads),
        cmocka_unit_test(the_widest_and_the_tallest),
        cmocka_unit_test(a_full_disk_stops_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
