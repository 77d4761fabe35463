/* The index within 0..size-1 that stands for one outside the frame. */

/* Mirrors at both ends. The result may be negative, and need mirroring again. */
INLINE int reflect(int index, int size)
{
    return size - 1 - (int)abs(size - 1 - (int)abs(index));
}

/* Right for an index up to 3 outside, in bounds for any, and free of branches. */
INLINE int fold_near(int index, int size)
{
    if (REPLICATE)
        return clamp(index, 0, size - 1);
    return max(reflect(reflect(index, size), size), 0);
}

INLINE int fold(int index, int size)
{
    if (REPLICATE)
        return clamp(index, 0, size - 1);
    while ((uint)index >= (uint)size)
        index = size == 1 ? 0 : reflect(index, size);
    return index;
}
