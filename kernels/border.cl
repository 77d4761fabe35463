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
    return fold_by(REPLICATE, index, size);
}
