/* Huffman codes as deflate wants them: canonical, of bounded length, and with reversed bits. */
#ifndef EP_IMAGE_HUFFMAN_H
#define EP_IMAGE_HUFFMAN_H

#include <stdint.h>

enum {
    HUFFMAN_MAX_SYMBOLS = 286
};

/* The first bit to be written is the lowest. */
typedef struct bit_string {
    uint32_t bits, length;
} bit_string;

/* Every symbol gets a code, even if its count is 0. There must be from 2 to 2^longest symbols. */
void huffman_fit(const uint32_t *counts, int symbols, uint32_t longest, bit_string *codes);

#endif
