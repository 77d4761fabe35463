#include "support/fake_dmabuf.h"
#include "base/files.h"
#include "support/new_dmabuf.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/dma-heap.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

fake_syncs fake_dmabuf_syncs;

int new_dmabuf_from(const char *exporter, size_t size)
{
    const size_t page = (size_t)getpagesize();
    const int file = memfd_create(ep_path_of("fake-dmabuf:%s", exporter).text, MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, (off_t)((size + page - 1) / page * page)) != 0)
        abort();
    return file;
}

int new_dmabuf(size_t size)
{
    return new_dmabuf_from("system", size);
}

int new_read_only_dmabuf(size_t size)
{
    const int writable = new_dmabuf(size);
    const int file = open(ep_path_of("/proc/self/fd/%d", writable).text, O_RDONLY | O_CLOEXEC);
    close(writable);
    return file;
}

static bool is_named(int file, const char *part)
{
    char target[4096] = "";
    return readlink(ep_path_of("/proc/self/fd/%d", file).text, target, sizeof target - 1) > 0 &&
           strstr(target, part);
}

static void protect_mappings(int file, int protection)
{
    struct stat status;
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps || fstat(file, &status) != 0)
        abort();
    char line[512], inode[32], wanted[32];
    snprintf(wanted, sizeof wanted, "%llu", (unsigned long long)status.st_ino);
    for (char *start, *end; fgets(line, sizeof line, maps);)
        if (sscanf(line, "%p-%p %*s %*s %*s %31s", (void **)&start, (void **)&end, inode) == 3 &&
            strcmp(inode, wanted) == 0 && strstr(line, "fake-dmabuf"))
            mprotect(start, (size_t)(end - start), protection);
    fclose(maps);
}

static int sync_buffer(int file, const struct dma_buf_sync *sync)
{
    fake_syncs *syncs = &fake_dmabuf_syncs;
    if (syncs->interruptions > 0)
        return errno = syncs->interruptions-- % 2 ? EINTR : EAGAIN, -1;
    if (syncs->failing > 0 && --syncs->failing == 0)
        return errno = EIO, -1;
    const bool ends = sync->flags & DMA_BUF_SYNC_END, writes = sync->flags & DMA_BUF_SYNC_WRITE;
    ++*(ends ? &syncs->ended : &syncs->begun);
    if (syncs->is_strict)
        protect_mappings(file, ends ? PROT_NONE : PROT_READ | (writes ? PROT_WRITE : 0));
    return 0;
}

__attribute__((visibility("default"))) int ioctl(int fd, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (request == DMA_BUF_IOCTL_SYNC && is_named(fd, "/memfd:fake-dmabuf"))
        return sync_buffer(fd, argument);
    if (request == DMA_HEAP_IOCTL_ALLOC && is_named(fd, "/dma_heap/system")) {
        struct dma_heap_allocation_data *allocation = argument;
        if (lseek(fd, 0, SEEK_END) > 0)
            return errno = ENOMEM, -1;
        allocation->fd = (__u32)new_dmabuf(allocation->len);
        return 0;
    }
    return (int)syscall(SYS_ioctl, fd, request, argument);
}

static int open_facts(const char *exporter)
{
    if (strcmp(exporter, "unreadable") == 0)
        return errno = ENOENT, -1;
    const int file = memfd_create("fdinfo", MFD_CLOEXEC);
    dprintf(file, "pos:\t0\nflags:\t02000002\ncount:\t2\nexp_name:\t%s\n", exporter);
    lseek(file, 0, SEEK_SET);
    return file;
}

__attribute__((visibility("default"))) int fake_open(const char *path, int flags,
                                                     ...) __asm__("open64");

int fake_open(const char *path, int flags, ...)
{
    static const char FDINFO[] = "/proc/self/fdinfo/";
    char target[256] = "", exporter[64];
    if (strncmp(path, FDINFO, strlen(FDINFO)) == 0 &&
        readlink(ep_path_of("/proc/self/fd/%s", path + strlen(FDINFO)).text, target,
                 sizeof target - 1) > 0 &&
        sscanf(target, "/memfd:fake-dmabuf:%63s", exporter) == 1)
        return open_facts(exporter);
    va_list rest;
    va_start(rest, flags);
    const mode_t mode =
        flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return openat(AT_FDCWD, path, flags, mode);
}
