#include "image/huffman.h"

#include "base/common.h"

#include <stdlib.h>

typedef struct node {
    uint64_t weight;
    int symbol; /* of a leaf */
    int parent;
} node;

static int compare_nodes(const void *a, const void *b)
{
    const node *left = a, *right = b;
    if (left->weight != right->weight)
        return left->weight < right->weight ? -1 : 1;
    return left->symbol - right->symbol;
}

/*
 * The leaves come first, lightest first. Branches are made in order of weight too, so the lightest
 * node without a parent is always at the head of one of those two runs. It gives the greatest
 * depth.
 */
static uint32_t find_lengths(node *nodes, int leaves, bit_string *codes)
{
    const int root = 2 * leaves - 2;
    for (int branch = leaves, next_leaf = 0, next_branch = leaves; branch <= root; branch++) {
        nodes[branch].weight = 0;
        for (int child = 0; child < 2; child++) {
            const int lightest =
                next_leaf < leaves && (next_branch == branch ||
                                       nodes[next_leaf].weight <= nodes[next_branch].weight)
                    ? next_leaf++
                    : next_branch++;
            nodes[lightest].parent = branch;
            nodes[branch].weight += nodes[lightest].weight;
        }
    }
    uint32_t depths[2 * HUFFMAN_MAX_SYMBOLS], deepest = 0;
    depths[root] = 0;
    for (int i = root - 1; i >= 0; i--) {
        depths[i] = depths[nodes[i].parent] + 1;
        deepest = EP_MAX(deepest, depths[i]);
        if (i < leaves)
            codes[nodes[i].symbol].length = depths[i];
    }
    return deepest;
}

static uint32_t reversed(uint32_t bits, uint32_t length)
{
    uint32_t result = 0;
    for (uint32_t i = 0; i < length; i++)
        result = result << 1 | (bits >> i & 1);
    return result;
}

static void assign_bits(int symbols, uint32_t longest, bit_string *codes)
{
    uint32_t next = 0;
    for (uint32_t length = 1; length <= longest; length++, next *= 2)
        for (int symbol = 0; symbol < symbols; symbol++)
            if (codes[symbol].length == length)
                codes[symbol].bits = reversed(next++, length);
}

void huffman_fit(const uint32_t *counts, int symbols, uint32_t longest, bit_string *codes)
{
    node nodes[2 * HUFFMAN_MAX_SYMBOLS] = {0};
    uint64_t total = 0;
    for (int i = 0; i < symbols; i++) {
        nodes[i] = (node){.weight = counts[i], .symbol = i};
        total += counts[i];
    }
    qsort(nodes, (size_t)symbols, sizeof *nodes, compare_nodes);
    /* Raising the rarest weights flattens the tree. At worst all become equal. */
    uint64_t least = (total >> longest) + 1;
    do {
        for (int i = 0; i < symbols; i++)
            nodes[i].weight = EP_MAX(nodes[i].weight, least);
        least += least / 2 + 1;
    } while (find_lengths(nodes, symbols, codes) > longest);
    assign_bits(symbols, longest, codes);
}
