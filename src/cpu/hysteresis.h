/*
 * Canny's last step, for every back end: a weak pixel becomes an edge if a chain of weak ones joins
 * it to a strong one. It works on bitmaps, 64 pixels at a time, in time linear in the pixels.
 */
#ifndef EP_CPU_HYSTERESIS_H
#define EP_CPU_HYSTERESIS_H

/* Leaves the edges in the strong bitmap. Only the frame's own bits need have been written. */
void ep_trace_edges(void *block, int width, int height);

#endif
