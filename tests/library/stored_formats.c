/* Files of every released format version must stay readable. tests/formats is never edited. */
#include "board/clock_record.h"
#include "support/contexts.h"
#include "support/stored_identity.h"

static char bytes[4096];

static size_t load(const char *name)
{
    FILE *file = fopen(ep_path_of("%s/%s", FORMATS_FOLDER, name).text, "rb");
    assert_non_null(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return size;
}

TEST(kernels_1_opens_and_any_damage_is_noticed)
{
    const size_t size = load("kernels-1.bin");
    ep_cl_binary binary;
    assert_int_equal(ep_cl_parse_binary(bytes, size, &STORED_IDENTITY, &binary, NULL), EP_OK);
    assert_int_equal(binary.size, 3);
    assert_memory_equal(binary.bytes, "abc", 3);
    free(binary.bytes);
    for (size_t i = 0; i < size; i++) {
        assert_int_not_equal(ep_cl_parse_binary(bytes, i, &STORED_IDENTITY, &binary, NULL), EP_OK);
        for (int bit = 0; bit < 8; bit++) {
            bytes[i] = (char)(bytes[i] ^ 1 << bit);
            assert_int_not_equal(ep_cl_parse_binary(bytes, size, &STORED_IDENTITY, &binary, NULL),
                                 EP_OK);
            bytes[i] = (char)(bytes[i] ^ 1 << bit);
        }
    }
}

TEST(tuning_1_opens)
{
    ep_cl_tuning tuning;
    const size_t size = load("tuning-1.tuning");
    assert_int_equal(ep_cl_parse_tuning(bytes, size, &STORED_IDENTITY, &tuning, NULL), EP_OK);
    assert_string_equal(tuning.variant->name, "two-pass-8");
    assert_int_equal(tuning.rows_per_item, 24);
    assert_int_equal(tuning.group_width, 16);
    assert_int_equal(tuning.group_height, 4);
}

TEST(timings_1_opens)
{
    ep_timings timings;
    const size_t size = load("timings-1.timings");
    assert_int_equal(ep_cl_parse_timings(bytes, size, &STORED_IDENTITY, &timings, NULL), EP_OK);
    const ep_timings expected = {.gpu = {{1.5, 0.25}, {2.5, 1.25}, {0, 0}},
                                 .native = {{0.5, 2.75}, {0.625, 3}, {0, 0}}};
    assert_memory_equal(&timings, &expected, sizeof timings);
}

TEST(clocks_1_opens)
{
    ep_clock_record record;
    const size_t size = load("clocks-1");
    assert_int_equal(ep_clock_record_parse(bytes, size, &record, NULL), EP_OK);
    assert_string_equal(record.boot_id, "00000000-1111-2222-3333-444444444444");
    assert_string_equal(record.devfreq, "27800000.gpu");
    assert_string_equal(record.clocks.governor, "simple_ondemand");
    assert_int_equal(record.clocks.limits[EP_MIN_FREQ], 300000000);
    assert_int_equal(record.clocks.limits[EP_MAX_FREQ], 900000000);
    assert_false(record.is_unconfirmed[EP_MIN_FREQ] || record.is_unconfirmed[EP_MAX_FREQ]);
}

TEST(clocks_2_opens)
{
    ep_clock_record record;
    const size_t size = load("clocks-2");
    assert_int_equal(ep_clock_record_parse(bytes, size, &record, NULL), EP_OK);
    assert_string_equal(record.clocks.governor, "userspace");
    assert_int_equal(record.clocks.pinned, 500000000);
    assert_int_equal(record.clocks.limits[EP_MIN_FREQ], 0);
    assert_int_equal(record.clocks.limits[EP_MAX_FREQ], 700000000);
    assert_false(record.is_unconfirmed[EP_MIN_FREQ]);
    assert_true(record.is_unconfirmed[EP_MAX_FREQ]);
}

TEST(a_later_version_is_named)
{
    static const char LATER[] = "edgepipe-clocks 3\n\n";
    ep_clock_record record;
    ep_error error;
    assert_int_equal(ep_clock_record_parse(LATER, strlen(LATER), &record, &error), EP_ERROR_IO);
    assert_non_null(strstr(error.message, "format version is 3"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_1_opens_and_any_damage_is_noticed),
        cmocka_unit_test(tuning_1_opens),
        cmocka_unit_test(timings_1_opens),
        cmocka_unit_test(clocks_1_opens),
        cmocka_unit_test(clocks_2_opens),
        cmocka_unit_test(a_later_version_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
