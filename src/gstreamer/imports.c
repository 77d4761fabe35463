#include "gstreamer/imports.h"

#include "gstreamer/bus.h"

#include <gst/allocators/allocators.h>
#include <sys/stat.h>

enum {
    MOST_IDLE_FRAMES = 32 /* the buffers in V4L2's longest queue */
};

typedef struct entry {
    dev_t device;
    ino_t inode;
    ep_memory *memory; /* NULL if the library refused it */
    int idle_frames;
} entry;

static entry *find_entry(const imports *imports, const struct stat *status)
{
    /* Before Linux 5.3 all dma-bufs had one inode, of size 0. Each is then imported anew. */
    if (status->st_size == 0)
        return NULL;
    for (const GSList *link = imports->entries; link; link = link->next) {
        entry *known = link->data;
        if (known->device == status->st_dev && known->inode == status->st_ino)
            return known;
    }
    return NULL;
}

static entry *add_entry(imports *imports, ep_context *context, int fd, const struct stat *status)
{
    entry *added = g_new(entry, 1);
    *added = (entry){.device = status->st_dev, .inode = status->st_ino};
    ep_error error;
    if (ep_import_dmabuf(context, fd, &added->memory, &error) == EP_OK)
        imports->total++;
    else
        GST_INFO("mapping a buffer that cannot be imported: %s", error.message);
    imports->entries = g_slist_prepend(imports->entries, added);
    return added;
}

static void free_entry(void *data)
{
    entry *freed = data;
    ep_memory_release(&freed->memory);
    g_free(freed);
}

ep_memory *imports_find(imports *imports, ep_context *context, GstMemory *memory)
{
    if (!gst_is_dmabuf_memory(memory))
        return NULL;
    const int fd = gst_dmabuf_memory_get_fd(memory);
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    entry *found = find_entry(imports, &status);
    if (!found)
        found = add_entry(imports, context, fd, &status);
    found->idle_frames = 0;
    return found->memory;
}

void imports_end_frame(imports *imports)
{
    for (GSList **link = &imports->entries; *link;) {
        entry *known = (*link)->data;
        if (known->idle_frames++ < MOST_IDLE_FRAMES) {
            link = &(*link)->next;
        } else {
            free_entry(known);
            *link = g_slist_delete_link(*link, *link);
        }
    }
}

void imports_drop_all(imports *imports)
{
    g_slist_free_full(imports->entries, free_entry);
    imports->entries = NULL;
}
