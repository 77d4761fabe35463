/* What a frame owes the dma-bufs that its planes lie in. Other planes need none of it. */
#ifndef EP_PIPELINE_BORROWING_H
#define EP_PIPELINE_BORROWING_H

#include "pipeline/frame_record.h"

/* From acquire to release. */
void ep_borrow_memory(const ep_frame_side *side);
void ep_give_back_memory(ep_frame_side *side);

/* From submit to receive. The second may follow a failed first, or itself. */
ep_status ep_begin_cpu_access(ep_frame_record *record, ep_error *error);
ep_status ep_end_cpu_access(ep_frame_record *record, ep_error *error);

#endif
