/* Dilating and closing Canny's edges with a square, 64 pixels at a time. */
#ifndef EP_CPU_MORPHOLOGY_H
#define EP_CPU_MORPHOLOGY_H

#include "filter/marks.h"

/*
 * Both change the strong bitmap, which must be and stays clear outside the frame, and use up the
 * weak one. As in OpenCV, pixels outside the frame have no say.
 */
void ep_dilate(const ep_marks *marks, int width, int height, int side);
void ep_close_gaps(const ep_marks *marks, int width, int height, int side);

#endif
