/* The text of kernels/, which the build embeds. */
#ifndef EP_OPENCL_SOURCES_H
#define EP_OPENCL_SOURCES_H

extern const char ep_filter_source[];
extern const char ep_textbook_source[];

#endif
