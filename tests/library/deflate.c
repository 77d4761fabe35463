/* Whatever the PNG coder is given, and however little its sample resembles that, zlib inflates it.
 */
#include "image/deflate.h"
#include "support/contexts.h"
#include "support/guarded.h"

#include <zlib.h>

enum {
    MAX_ROW = 3000,
    ROWS = 6,
};

static uint64_t seed = 13;

/* Runs of every length up to `longest`, from an alphabet of `values`. */
static void draw_runs(uint8_t *bytes, size_t size, int values, int longest)
{
    for (size_t at = 0; at < size;) {
        const uint8_t value = (uint8_t)random_below(&seed, values);
        for (int left = 1 + random_below(&seed, longest); left > 0 && at < size; left--)
            bytes[at++] = value;
    }
}

static void draw_anything(uint8_t *bytes, size_t size)
{
    static const int VALUES[] = {1, 2, 20, 256}, LONGEST[] = {1, 5, 12, 600};
    draw_runs(bytes, size, VALUES[random_below(&seed, 4)], LONGEST[random_below(&seed, 4)]);
}

static void assert_inflates_to(const uint8_t *packed, size_t packed_size, const uint8_t *expected,
                               size_t size)
{
    static uint8_t inflated[ROWS * MAX_ROW + 1];
    z_stream stream = {.next_in = (uint8_t *)packed,
                       .avail_in = (uInt)packed_size,
                       .next_out = inflated,
                       .avail_out = sizeof inflated};
    assert_int_equal(inflateInit2(&stream, -MAX_WBITS), Z_OK);
    assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
    assert_int_equal(stream.avail_in, 0);
    assert_int_equal(stream.total_out, size);
    assert_memory_equal(inflated, expected, size);
    inflateEnd(&stream);
}

/* Each call reads and writes just before a guard page, with no more room than it may ask for. */
static size_t round_trip(deflater *deflater, const uint8_t *rows, size_t row_size)
{
    static uint8_t packed[2 * DEFLATE_HEADER_BYTES + ROWS * (2 * MAX_ROW + 16)];
    guarded_rows header = guarded_rows_map(DEFLATE_HEADER_BYTES, 1, true);
    guarded_rows in = guarded_rows_map(row_size + DEFLATE_ROW_SLACK, 1, true);
    guarded_rows out = guarded_rows_map(deflate_row_bound(row_size), 1, true);
    uint8_t *end = mempcpy(packed, header.first,
                           (size_t)(deflate_begin(deflater, header.first) - header.first));
    for (size_t y = 0; y < ROWS; y++) {
        memcpy(in.first, rows + y * row_size, row_size);
        end = mempcpy(end, out.first,
                      (size_t)(deflate_row(deflater, in.first, row_size, out.first) - out.first));
    }
    end = deflate_end(deflater, end);
    assert_inflates_to(packed, (size_t)(end - packed), rows, ROWS * row_size);
    guarded_rows_unmap(&header);
    guarded_rows_unmap(&in);
    guarded_rows_unmap(&out);
    return (size_t)(end - packed);
}

static deflater fitted_to(const uint8_t *sample, size_t size)
{
    deflater deflater = {0};
    deflate_survey(&deflater, sample, size);
    deflate_count(&deflater, sample, size);
    return deflater;
}

static uint8_t rows[ROWS * MAX_ROW + DEFLATE_ROW_SLACK], sample[MAX_ROW + DEFLATE_ROW_SLACK];

TEST(any_rows_with_any_sample)
{
    for (int round = 0; round < 2000; round++) {
        const size_t size = 1 + (size_t)random_below(&seed, round % 2 ? MAX_ROW : 40);
        draw_anything(rows, ROWS * size);
        draw_anything(sample, MAX_ROW);
        deflater deflater = round % 3 ? fitted_to(sample, MAX_ROW) : fitted_to(rows, size);
        round_trip(&deflater, rows, size);
    }
}

TEST(every_length_of_run)
{
    for (size_t size = 1; size <= 3 * (size_t)DEFLATE_LONGEST_RUN; size++) {
        memset(rows, 7, ROWS * size);
        deflater deflater = fitted_to(rows, ROWS * size);
        assert_in_range(round_trip(&deflater, rows, size), 1, 200);
    }
}

/* Fibonacci's numbers give the deepest tree that there is. The rows then use the rarest symbols. */
TEST(counts_that_would_need_longer_codes)
{
    for (int round = 0; round < 300; round++) {
        deflater deflater = {.surveyed = 1, .repeated = (uint64_t)round % 2};
        uint32_t count = 1, next = 1;
        for (int i = 0; i < round % 47; i++, next += count, count = next - count)
            deflater.counts[random_below(&seed, HUFFMAN_MAX_SYMBOLS)] = count;
        for (int i = 0; round % 5 == 0 && i < HUFFMAN_MAX_SYMBOLS; i += 1 + round % 7)
            deflater.counts[i] = UINT32_MAX >> random_below(&seed, 32);
        draw_runs(rows, (size_t)ROWS * MAX_ROW, 256, round % 4 ? 1 : 300);
        round_trip(&deflater, rows, MAX_ROW);
    }
}

TEST(the_code_fits_the_sample)
{
    draw_runs(rows, (size_t)ROWS * MAX_ROW, 16, 1);
    deflater deflater = fitted_to(rows, MAX_ROW);
    assert_in_range(round_trip(&deflater, rows, MAX_ROW), ROWS * MAX_ROW / 2,
                    ROWS * MAX_ROW * 54 / 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_rows_with_any_sample),
        cmocka_unit_test(every_length_of_run),
        cmocka_unit_test(counts_that_would_need_longer_codes),
        cmocka_unit_test(the_code_fits_the_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
