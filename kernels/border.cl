/* Pixels beyond the frame. */

/* The index within 0..size-1 that stands for `index`. */
INLINE int fold(int index, int size)
{
#if REPLICATE
    return clamp(index, 0, size - 1);
#else
    while ((uint)index >= (uint)size)
        index = size == 1 ? 0 : index < 0 ? -index : 2 * (size - 1) - index;
    return index;
#endif
}

/* Four pixels from x, a multiple of 4 that may lie anywhere. */
INLINE uint fold_word(global const uchar *line, int x, int width)
{
    if (x >= 0 && x + 4 <= width)
        return *(global const uint *)(line + x);
    uint word = 0;
    for (int k = 0; k < 4; k++)
        word |= (uint)line[fold(x + k, width)] << (8 * k);
    return word;
}

INLINE lanes fold_words(global const uchar *line, int x, int width)
{
#if WORDS == 1
    return fold_word(line, x, width);
#else
    if (x >= 0 && x + SPAN <= width)
        return load_words(line + x, 0);
    uint words[WORDS];
    for (int i = 0; i < WORDS; i++)
        words[i] = fold_word(line, x + 4 * i, width);
    return vload8(0, words);
#endif
}
