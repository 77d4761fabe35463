/* The index within 0..size-1 that stands for one outside the frame. */
INLINE int fold_by(bool replicates, int index, int size)
{
    if (replicates)
        return clamp(index, 0, size - 1);
    /* Not in the loop, where it makes PoCL 6's optimiser abort the process. */
    if (size == 1)
        return 0;
    /* Each turn mirrors at both ends. Only a frame smaller than the blur needs a second. */
    while ((uint)index >= (uint)size)
        index = size - 1 - (int)abs(size - 1 - (int)abs(index));
    return index;
}

INLINE int fold(int index, int size)
{
    /* Nearly every index is inside, and Mesa's way past a loop is longer than this test. */
    return !REPLICATE && (uint)index < (uint)size ? index : fold_by(REPLICATE, index, size);
}

/* The next row of a walk up or down the frame, which turns at its ends. It takes no branch. */
INLINE int walk(int *row, int *step, int height)
{
    if (REPLICATE)
        return *row = clamp(*row + *step, 0, height - 1);
    *step = *row == 0 ? min(height - 1, 1) : *row == height - 1 ? -1 : *step;
    return *row += *step;
}
