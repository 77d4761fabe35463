#include "pipeline/borrowing.h"

#include "filter/dmabuf.h"
#include "filter/view.h"

/* A sync covers a whole buffer and can be slow, so planes that share one make one loan. */
void ep_borrow_memory(ep_loans *loans, const ep_image *image, bool is_written, bool needs_sync)
{
    for (int i = 0; i < ep_plane_count(image); i++) {
        ep_memory *memory = image->planes[i].memory;
        if (!memory || (i > 0 && memory == image->planes[i - 1].memory))
            continue;
        ep_memory_retain(memory);
        loans->at[loans->count++] = (ep_loan){memory, is_written, needs_sync};
    }
}

void ep_give_back_memory(ep_loans *loans)
{
    while (loans->count > 0)
        ep_memory_release(&loans->at[--loans->count].memory);
}

ep_status ep_begin_cpu_access(ep_loans *loans, ep_error *error)
{
    for (; loans->synced < loans->count; loans->synced++) {
        const ep_loan *loan = &loans->at[loans->synced];
        if (loan->needs_sync)
            EP_TRY(ep_memory_begin_access(loan->memory, loan->is_written, error));
    }
    return EP_OK;
}

ep_status ep_end_cpu_access(ep_loans *loans, ep_error *error)
{
    ep_status status = EP_OK;
    while (loans->synced > 0) {
        const ep_loan *loan = &loans->at[--loans->synced];
        if (loan->needs_sync &&
            ep_memory_end_access(loan->memory, loan->is_written, error) != EP_OK)
            status = EP_ERROR_IO;
    }
    return status;
}

void ep_hand_loans_to_cpu(ep_loans *loans)
{
    ep_end_cpu_access(loans, NULL);
    for (int i = 0; i < loans->count; i++)
        loans->at[i].needs_sync = true;
}
