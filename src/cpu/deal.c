#include "cpu/deal.h"

#include "base/common.h"
#include "edgepipe.h"

_Static_assert(EP_MAX_SIDE <= UINT16_MAX, "a stretch cannot hold every row");

void ep_deal_out(ep_deal *deal, ep_stretch rows, int count)
{
    const int pairs = (rows.end - rows.first) / 2;
    ep_stretch share = rows;
    for (int i = 1; i <= count; i++) {
        share.end = (uint16_t)(i < count ? rows.first + pairs * i / count * 2 : rows.end);
        atomic_store_explicit(&deal->shares[i - 1].left, share, memory_order_release);
        share.first = share.end;
    }
    deal->count = count;
}

/* Half of what is left, so that the threads finish together. */
static uint16_t end_of_next_band(ep_stretch left)
{
    const int rows = left.end - left.first;
    const int wanted = rows < 2 * left.thinnest ? rows : EP_MAX(rows / 4 * 2, 2);
    return (uint16_t)(left.first + EP_MIN(wanted, left.thickest));
}

static bool take_from(ep_share *share, ep_stretch *band)
{
    for (ep_stretch left = share->left; left.first < left.end;) {
        ep_stretch rest = *band = left;
        rest.first = band->end = end_of_next_band(left);
        if (atomic_compare_exchange_weak(&share->left, &left, rest))
            return true;
    }
    return false;
}

bool ep_deal_take(ep_deal *deal, int taker, ep_stretch *band)
{
    const int count = deal->count;
    for (int i = 0; i < count; i++)
        if (take_from(&deal->shares[(taker + i) % count], band))
            return true;
    return false;
}
