/*
 * The benchmark's baseline: the design that tutorials teach, with floats and one pixel per
 * work-item. It is never used for output. It takes the real kernels' options, and the
 * plan's GAIN and CUTOFF. It knows only grey frames, whose origin is 0.
 */

constant float weights[2 * RADIUS + 1] = {TAPS};

float pixel_at(global const uchar *plane, int x, int y, int width, int height, int stride)
{
    return plane[clamp(y, 0, height - 1) * stride + clamp(x, 0, width - 1)];
}

kernel void gaussian(global const uchar *input, global uchar *output, int width, int height,
                     uint from_origin, int from_stride, uint to_origin, int to_stride,
                     int first_row, int end_row)
{
    const int x = get_global_id(0), y = first_row + get_global_id(1);
    if (x >= width || y >= end_row)
        return;
    float sum = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++)
        for (int dx = -RADIUS; dx <= RADIUS; dx++)
            sum += weights[RADIUS + dy] * weights[RADIUS + dx] *
                   pixel_at(input, x + dx, y + dy, width, height, from_stride);
    output[y * to_stride + x] = convert_uchar_sat(sum / (1 << 2 * TAP_BITS) + 0.5f);
}

kernel void sobel(global const uchar *input, global uchar *output, int width, int height,
                  uint from_origin, int from_stride, uint to_origin, int to_stride, int first_row,
                  int end_row)
{
    const int x = get_global_id(0), y = first_row + get_global_id(1);
    if (x >= width || y >= end_row)
        return;
    float gx = 0, gy = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            const float pixel = pixel_at(input, x + dx, y + dy, width, height, from_stride);
            gx += pixel * dx * (dy == 0 ? 2 : 1);
            gy += pixel * dy * (dx == 0 ? 2 : 1);
        }
    }
    const float by_edges[] = {fabs(gx) + fabs(gy), sqrt(gx * gx + gy * gy), fabs(gx), fabs(gy),
                              input[y * from_stride + x]};
    const float m = floor(by_edges[EDGES] + 0.5f);
    uchar pixel =
        CUTOFF >= 0 ? (m > CUTOFF ? 255 : 0) : convert_uchar_sat(m * (GAIN / 256.0f) + 0.5f);
#ifdef LIMITED
    pixel = convert_uchar(16.5f + pixel * (219 / 255.0f));
#endif
    output[y * to_stride + x] = pixel;
}
