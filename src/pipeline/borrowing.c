#include "pipeline/borrowing.h"

void ep_borrow_memory(const ep_frame_side *side)
{
    for (int i = 0; i < side->picture.plane_count; i++)
        ep_memory_retain(side->picture.planes[i].memory);
}

void ep_give_back_memory(ep_frame_side *side)
{
    for (int i = 0; i < side->picture.plane_count; i++)
        ep_memory_release(&side->picture.planes[i].memory);
}

/* A sync covers a whole buffer and can be slow, so planes that share one have it synced once. */
static const ep_memory *memory_to_sync(const ep_frame_side *side, int plane)
{
    const ep_view *planes = side->picture.planes;
    const bool is_repeated = plane > 0 && planes[plane].memory == planes[plane - 1].memory;
    return is_repeated || side->reach == EP_REACH_BY_IMPORT ? NULL : planes[plane].memory;
}

static ep_status begin_side(ep_frame_side *side, bool writes, ep_error *error)
{
    for (; side->synced_planes < side->picture.plane_count; side->synced_planes++) {
        const ep_memory *memory = memory_to_sync(side, side->synced_planes);
        if (memory)
            EP_TRY(ep_memory_begin_access(memory, writes, error));
    }
    return EP_OK;
}

static ep_status end_side(ep_frame_side *side, bool writes, ep_status status, ep_error *error)
{
    while (side->synced_planes > 0) {
        const ep_memory *memory = memory_to_sync(side, --side->synced_planes);
        if (memory && ep_memory_end_access(memory, writes, error) != EP_OK)
            status = EP_ERROR_IO;
    }
    return status;
}

ep_status ep_begin_cpu_access(ep_frame_record *record, ep_error *error)
{
    EP_TRY(begin_side(&record->input, false, error));
    return begin_side(&record->output, true, error);
}

ep_status ep_end_cpu_access(ep_frame_record *record, ep_error *error)
{
    return end_side(&record->input, false, end_side(&record->output, true, EP_OK, error), error);
}
