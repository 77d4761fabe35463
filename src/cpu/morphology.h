/* Dilating Canny's edges with a square, 64 pixels at a time. */
#ifndef EP_CPU_MORPHOLOGY_H
#define EP_CPU_MORPHOLOGY_H

#include "filter/marks.h"

/*
 * Fills a band of `to`, from as many rows of `from` as the square reaches. As in OpenCV, pixels
 * outside the frame have no say. Both bitmaps must be, and stay, clear there.
 */
void ep_dilate(ep_bitmap from, ep_bitmap to, int side, int first_row, int end_row);

void ep_invert(ep_bitmap bitmap, int first_row, int end_row);

#endif
