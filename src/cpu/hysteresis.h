/*
 * Canny's last step, for every back end: a weak pixel becomes an edge if a chain of weak ones joins
 * it to a strong one. It works on bitmaps, 64 pixels at a time, in time linear in the pixels.
 */
#ifndef EP_CPU_HYSTERESIS_H
#define EP_CPU_HYSTERESIS_H

/*
 * Follows the chains within a band. It touches no other rows, so bands may be traced at once. Only
 * the frame's own bits need have been written.
 */
void ep_trace_band(void *block, int width, int height, int first_row, int end_row);

/*
 * Once every row has been in one band, this follows the chains that cross the seams. It leaves the
 * edges in the strong bitmap, and both bitmaps clear outside the frame.
 */
void ep_trace_seams(void *block, int width, int height);

#endif
