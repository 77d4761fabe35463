#include "cpu/blurring.h"

/* Rows that the band does not depend on are only prefetched, or fill up a pair: any will do. */
static const uint8_t *input_row(const ep_blurring *blurring, int y)
{
    const ep_input_rows *rows = &blurring->input;
    if (y < rows->top || y >= rows->bottom) {
        y = ep_fold(y, rows->plane.height, blurring->plan->border);
        y = EP_MAX(EP_MIN(y, rows->bottom - 1), rows->top);
    }
    return ep_row(&rows->plane, y - rows->top);
}

static inline void input_rows(const ep_blurring *blurring, int y, int count, const uint8_t **rows)
{
    const ep_input_rows input = blurring->input;
    if (y >= input.top && y + count <= input.bottom)
        for (int k = 0; k < count; k++)
            rows[k] = ep_row(&input.plane, y + k - input.top);
    else
        for (int k = 0; k < count; k++)
            rows[k] = input_row(blurring, y + k);
}

/* Continues each channel of a row of sums beyond both of its ends. */
static void extend_sums(const ep_plan *plan, uint16_t *sums, int width, ptrdiff_t channels)
{
    const bool reflects_once = plan->border == EP_BORDER_REFLECT101 && plan->radius < width;
    for (uint16_t *first = sums; first < sums + channels; first++) {
        uint16_t *last = first + (width - 1) * channels;
        for (int k = 1; k <= plan->radius; k++) {
            const ptrdiff_t inward = reflects_once ? k : ep_fold(-k, width, plan->border);
            first[-k * channels] = first[inward * channels];
            last[k * channels] = last[-inward * channels];
        }
        /* Taps that are taken in pairs weigh this one by 0, which Valgrind cannot tell. */
        last[(plan->radius + 1) * channels] = 0;
    }
}

static void blur_row(const ep_blurring *blurring, int y, uint8_t *blurred)
{
    const ep_plan *plan = blurring->plan;
    const int width = blurring->input.plane.width, channels = blurring->input.plane.pixel_bytes;
    if (plan->radius == 0) {
        memcpy(blurred, input_row(blurring, y), ep_row_bytes(&blurring->input.plane));
        return;
    }
    const uint8_t *rows[2 * EP_MAX_RADIUS + 1];
    input_rows(blurring, y - plan->radius, 2 * plan->radius + 1, rows);
    uint16_t *sums = blurring->scratch->sums + EP_ROW_SLACK;
    blurring->kernels->blur_down(plan, rows, sums, width * channels);
    extend_sums(plan, sums, width, channels);
    blurring->kernels->blur_across(plan, sums, blurred, width * channels, channels);
}

static bool takes_binomial_blocks(const ep_blurring *blurring)
{
    const ep_plan *plan = blurring->plan;
    return blurring->kernels->blur_binomial &&
           (ep_is_binomial(plan) || (plan->radius == 1 && plan->taps[0] == 64)) &&
           ep_row_bytes(&blurring->input.plane) >= EP_MIN_BLOCK_WIDTH;
}

static void prepare_binomial(ep_blurring *blurring)
{
    const ep_view *plane = &blurring->input.plane;
    const int radius = blurring->plan->radius, channels = plane->pixel_bytes;
    blurring->binomial = (ep_binomial){radius, channels, plane->width * channels, {0}};
    uint8_t *picks = blurring->binomial.picks + EP_END_SAMPLES;
    const int last = EP_END_SAMPLES - 1;
    for (int i = 0; i <= last; i++)
        picks[i] = (uint8_t)i;
    for (int x = -radius; x < 0; x++)
        for (int c = 0; c < channels; c++) {
            const int beyond = x * channels + c;
            const int within = ep_fold(x, plane->width, blurring->plan->border) * channels + c;
            picks[beyond] = (uint8_t)within;
            picks[last - beyond] = (uint8_t)(last - within);
        }
}

/* Four pixels of a row, from one end inward, as the 16-bit fields of one number. */
static inline uint64_t end_pixels(const uint8_t *end, ptrdiff_t inward)
{
    return end[0] | (uint64_t)end[inward] << 16 | (uint64_t)end[2 * inward] << 32 |
           (uint64_t)end[3 * inward] << 48;
}

/* The two pixels at one end of each row, whose taps reach beyond it. */
static inline void blur_end(const ep_row_block *block, bool replicates, int x, ptrdiff_t inward)
{
    uint64_t a = end_pixels(block->input[0] + x, inward),
             b = end_pixels(block->input[1] + x, inward),
             c = end_pixels(block->input[2] + x, inward),
             d = end_pixels(block->input[3] + x, inward);
    for (int row = 0; row < block->count; row++) {
        const uint64_t e = end_pixels(block->input[row + 4] + x, inward);
        const uint64_t sums = a + e + 4 * (b + d) + 6 * c;
        const int s0 = (uint16_t)sums, s1 = (uint16_t)(sums >> 16), s2 = (uint16_t)(sums >> 32),
                  s3 = (uint16_t)(sums >> 48);
        const int near = replicates ? s0 : s1, far = replicates ? s0 : s2;
        uint8_t *blurred = block->blurred[row] + x;
        blurred[0] = (uint8_t)((far + s2 + 4 * (near + s1) + 6 * s0 + block->offset) >> 8);
        blurred[inward] = (uint8_t)((near + s3 + 4 * (s0 + s2) + 6 * s1 + block->offset) >> 8);
        a = b, b = c, c = d, d = e;
    }
}

static void blur_grey_5x5(const ep_blurring *blurring, int y, ep_row_block *block)
{
    const int width = blurring->input.plane.width;
    const bool replicates = blurring->plan->border == EP_BORDER_REPLICATE;
    block->offset = blurring->is_signed ? 0x8080 : 0x80;
    input_rows(blurring, y - 2, 2 * block->count + 4, block->input);
    blurring->kernels->blur_block(block, width);
    blur_end(block, replicates, 0, 1);
    blur_end(block, replicates, width - 1, -1);
}

static void blur_binomial(const ep_blurring *blurring, int y, ep_row_block *block)
{
    const int radius = blurring->plan->radius;
    input_rows(blurring, y - radius, 2 * (block->count + radius), block->input);
    blurring->kernels->blur_binomial(&blurring->binomial, block);
}

/* Blocks are made of pairs, so the last may have one row too many. */
static int rows_in_block(int most, int rows_left)
{
    return EP_MIN(most, rows_left + rows_left % 2);
}

void ep_blur_rows(ep_blurring *blurring, int first_row, int end_row, const ep_view *output)
{
    if (!takes_binomial_blocks(blurring)) {
        for (int y = first_row; y < end_row; y++)
            blur_row(blurring, y, ep_row(output, y));
        return;
    }
    prepare_binomial(blurring);
    const bool is_grey_5x5 = blurring->binomial.radius == 2 && blurring->binomial.channels == 1;
    uint8_t *unwanted = (uint8_t *)blurring->scratch->sums;
    ep_row_block block;
    for (int y = first_row; y < end_row; y += block.count) {
        block.count = rows_in_block(blurring->kernels->block_rows, end_row - y);
        for (int i = 0; i < block.count; i++)
            block.blurred[i] = y + i < end_row ? ep_row(output, y + i) : unwanted;
        if (is_grey_5x5 && !blurring->kernels->spoils_margin)
            blur_grey_5x5(blurring, y, &block);
        else
            blur_binomial(blurring, y, &block);
    }
}

bool ep_blurs_blocks(const ep_blurring *blurring)
{
    return takes_binomial_blocks(blurring) && blurring->plan->radius == 2;
}

/* The ring is as short as will do, to spare the cache. */
void ep_ring_begin(ep_blurring *blurring, int first_row, int end_row, int window)
{
    const size_t pitch = ep_working_pitch(blurring->input.plane.width);
    blurring->next_row = first_row;
    blurring->end_row = end_row;
    const int room = (int)((EP_RING_BYTES - EP_ROW_SLACK) / pitch) - (window - 1);
    blurring->block_rows = 1;
    if (takes_binomial_blocks(blurring)) {
        blurring->block_rows = EP_MIN(blurring->kernels->block_rows, room - room % 2);
        if (blurring->plan->radius == 1)
            prepare_binomial(blurring);
    }
    blurring->ring_rows = window - 1 + blurring->block_rows;
    for (int i = 0; i < blurring->ring_rows; i++)
        blurring->ring[i] = blurring->scratch->ring + EP_ROW_SLACK + (size_t)i * pitch;
}

void ep_ring_advance(ep_blurring *blurring)
{
    const int width = blurring->input.plane.width, y = blurring->next_row;
    const int count = rows_in_block(blurring->block_rows, blurring->end_row - y);
    ep_row_block block;
    block.count = count;
    for (int i = 0; i < count; i++)
        block.blurred[i] = blurring->ring[(y + i + 1) % blurring->ring_rows];
    if (count == 1)
        blur_row(blurring, y, block.blurred[0]);
    else if (blurring->plan->radius == 2)
        blur_grey_5x5(blurring, y, &block);
    else
        blur_binomial(blurring, y, &block);

    const int left = ep_fold(-1, width, blurring->side_border),
              right = ep_fold(width, width, blurring->side_border);
    for (int i = 0; i < count; i++) {
        block.blurred[i][-1] = block.blurred[i][left];
        block.blurred[i][width] = block.blurred[i][right];
    }
    blurring->next_row += count;
}
