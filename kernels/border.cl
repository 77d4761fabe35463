/* The index within 0..size-1 that stands for one outside the frame. */
INLINE int fold(int index, int size)
{
    if (REPLICATE)
        return clamp(index, 0, size - 1);
    /* Each turn mirrors at both ends. Only a frame smaller than the blur needs a second. */
    while ((uint)index >= (uint)size)
        index = size == 1 ? 0 : size - 1 - (int)abs(size - 1 - (int)abs(index));
    return index;
}
