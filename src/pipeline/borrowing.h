/* What a frame owes the dma-bufs that its planes lie in. Other planes need none of it. */
#ifndef EP_PIPELINE_BORROWING_H
#define EP_PIPELINE_BORROWING_H

#include "base/error.h"

typedef struct ep_loan {
    ep_memory *memory;
    bool is_written, needs_sync;
} ep_loan;

typedef struct ep_loans {
    ep_loan at[2 * EP_MAX_PLANES];
    int count;
    int synced; /* those on which the CPU's access has begun */
} ep_loans;

/* From acquire to release. */
void ep_borrow_memory(ep_loans *loans, const ep_image *image, bool is_written, bool needs_sync);
void ep_give_back_memory(ep_loans *loans);

/* From submit to receive. The second may follow a failed first, or itself. */
ep_status ep_begin_cpu_access(ep_loans *loans, ep_error *error);
ep_status ep_end_cpu_access(ep_loans *loans, ep_error *error);

/* For a frame that native code takes over, and whose access is then to begin anew. */
void ep_hand_loans_to_cpu(ep_loans *loans);

#endif
