/* The fast way of reading a PNG gives libpng's pixels, and leaves every fault to libpng. */
#include "image/png_unfilter.h"
#include "support/png_files.h"
#include "support/reference.h"
#include "support/unit.h"

enum {
    PAETH = 4,
    MIXED = PNG_FILTER_KINDS, /* any filter for each row */
    MIXED_BY_STRIP,
};

static uint64_t seed = 22;

static int below(size_t bound)
{
    return random_below(&seed, (int)bound);
}

static png_shape draw_shape(int most_width, int most_height)
{
    return (png_shape){8 + below((size_t)most_width), 5 + below((size_t)most_height), 1 + below(4),
                       40 + (size_t)below(below(2) ? 100 : 10000)};
}

static size_t stride_of(png_shape shape)
{
    return 1 + (size_t)shape.width * (size_t)shape.channels;
}

/* Any bytes are some picture's differences. Small ones make the ties that Paeth's rule breaks. */
static byte_string draw_rows(png_shape shape, int filters)
{
    const size_t stride = stride_of(shape), size = stride * (size_t)shape.height;
    uint8_t *bytes = malloc(size);
    assert_non_null(bytes);
    const int spread = below(2) ? 256 : 5;
    for (size_t at = 0; at < size; at++)
        bytes[at] = (uint8_t)(below((size_t)spread) - spread / 2);
    for (int y = 0, kind = filters; y < shape.height; y++) {
        if (filters == MIXED || (filters == MIXED_BY_STRIP && y % PNG_STRIP_ROWS == 0))
            kind = below(PNG_FILTER_KINDS);
        bytes[(size_t)y * stride] = (uint8_t)kind;
    }
    return (byte_string){bytes, size};
}

static image_rules draw_rules(void)
{
    const bool is_cropped = below(4) == 0;
    return (image_rules){.background = below(2) ? below(256) : NO_BACKGROUND,
                         .keeps_colour = below(2),
                         .keeps_alpha = below(2),
                         .is_lenient = below(2),
                         .crop = {1, 1, is_cropped ? 6 : 0, 3},
                         .most_width = below(4) ? 0 : 7,
                         .most_height = 5};
}

/* These three free what they are given, and tell whether libpng was needed. */
static bool check_file(byte_string file, image_rules rules)
{
    bool used_libpng;
    assert_true(png_ways_agree(file, rules, &used_libpng));
    free(file.bytes);
    return used_libpng;
}

static bool check_stream(png_shape shape, byte_string stream, image_rules rules)
{
    const bool used_libpng = check_file(png_file_of(shape, stream), rules);
    free(stream.bytes);
    return used_libpng;
}

static bool check_rows(png_shape shape, byte_string rows, image_rules rules)
{
    const bool used_libpng = check_stream(shape, zlib_stream_of(rows, below(3)), rules);
    free(rows.bytes);
    return used_libpng;
}

static byte_string draw_stream(png_shape shape)
{
    const byte_string rows = draw_rows(shape, MIXED), stream = zlib_stream_of(rows, below(3));
    free(rows.bytes);
    return stream;
}

static byte_string draw_file(void)
{
    const png_shape shape = draw_shape(30, 30);
    const byte_string stream = draw_stream(shape), file = png_file_of(shape, stream);
    free(stream.bytes);
    return file;
}

static const image_rules AS_STORED = {.keeps_colour = true, .keeps_alpha = true};

TEST(sound_files_need_no_libpng)
{
    for (int round = 0; round < 1000; round++) {
        const png_shape shape = draw_shape(100, 50);
        assert_false(check_rows(shape, draw_rows(shape, below(MIXED_BY_STRIP + 1)),
                                round % 2 ? draw_rules() : AS_STORED));
    }
}

TEST(rows_that_are_shorter_than_a_vector)
{
    for (int width = 1; width <= 8; width++)
        for (int channels = 1; channels <= 4; channels++)
            for (int filters = 0; filters <= MIXED; filters++) {
                const png_shape shape = {width, 40, channels, 1000};
                assert_false(check_rows(shape, draw_rows(shape, filters), AS_STORED));
            }
}

TEST(the_widest_rows)
{
    const png_shape shape = {EP_MAX_SIDE, PNG_STRIP_ROWS + 1, 4, 1 << 16};
    assert_false(check_rows(shape, draw_rows(shape, PAETH), AS_STORED));
}

TEST(a_wrong_checksum_goes_to_libpng)
{
    enum {
        END_CHUNK_BYTES = 12
    };
    for (int round = 0; round < 100; round++) {
        const byte_string file = draw_file();
        file.bytes[file.size - END_CHUNK_BYTES - 1 - (size_t)below(4)] ^= 1; /* the last CRC */
        assert_true(check_file(file, draw_rules()));

        const png_shape shape = draw_shape(30, 30);
        const byte_string stream = draw_stream(shape);
        stream.bytes[stream.size - 1 - (size_t)below(4)] ^= 1; /* the Adler-32 */
        assert_true(check_stream(shape, stream, draw_rules()));
    }
}

TEST(an_unknown_filter_or_a_wrong_count_of_rows_goes_to_libpng)
{
    for (int round = 0; round < 100; round++) {
        png_shape shape = draw_shape(30, 30);
        byte_string rows = draw_rows(shape, MIXED);
        rows.bytes[(size_t)below((size_t)shape.height) * stride_of(shape)] =
            (uint8_t)(PNG_FILTER_KINDS + round % 2 * below(251));
        assert_true(check_rows(shape, rows, draw_rules()));

        rows = draw_rows(shape, MIXED);
        shape.height += round % 2 ? 1 : -1;
        assert_true(check_rows(shape, rows, draw_rules()));
    }
}

TEST(any_damage_has_the_same_outcome)
{
    for (int round = 0; round < 3000; round++) {
        byte_string file = draw_file();
        if (round % 4 == 0)
            file.size -= (size_t)below(below(2) ? 30 : file.size);
        else
            file.bytes[below(below(2) ? 60 : file.size)] ^= (uint8_t)(1 << below(8));
        if (round % 2)
            png_mend_crcs(file);
        check_file(file, draw_rules());
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_files_need_no_libpng),
        cmocka_unit_test(rows_that_are_shorter_than_a_vector),
        cmocka_unit_test(the_widest_rows),
        cmocka_unit_test(a_wrong_checksum_goes_to_libpng),
        cmocka_unit_test(an_unknown_filter_or_a_wrong_count_of_rows_goes_to_libpng),
        cmocka_unit_test(any_damage_has_the_same_outcome),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
