#include "board/devfreq.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ep_path file_of(const ep_devfreq *gpu, const char *file)
{
    return ep_path_of("%s/%s", gpu->folder.text, file);
}

/* Names run from 27800000.gpu to fb000000.gpu-panthor. The memory, NPU and display are here too. */
static bool is_gpu(const char *class, const char *name)
{
    char compatible[256] = {0}; /* several strings, each with its own terminator */
    if (strstr(name, ".gpu"))
        return true;
    ep_read_text(ep_path_of("%s/%s/device/of_node/compatible", class, name).text, compatible,
                 sizeof compatible);
    return memmem(compatible, sizeof compatible, "mali", 4) != NULL;
}

static int compare_frequencies(const void *a, const void *b)
{
    const long long left = *(const long long *)a, right = *(const long long *)b;
    return (left > right) - (left < right);
}

static void read_offers(ep_devfreq *gpu)
{
    char text[1024];
    ep_read_text(file_of(gpu, "available_governors").text, gpu->governors, sizeof gpu->governors);
    ep_read_text(file_of(gpu, "available_frequencies").text, text, sizeof text);
    for (char *next = text; gpu->frequency_count < EP_MAX_FREQUENCIES;) {
        const long long hertz = strtoll(next, &next, 10);
        if (hertz <= 0)
            break;
        gpu->frequencies[gpu->frequency_count++] = hertz;
    }
    qsort(gpu->frequencies, (size_t)gpu->frequency_count, sizeof(long long), compare_frequencies);
}

void ep_devfreq_find(const char *sysfs_root, ep_devfreq *gpu)
{
    const ep_path class = ep_path_of("%s/class/devfreq", sysfs_root);
    memset(gpu, 0, sizeof *gpu);
    DIR *listing = opendir(class.text);
    if (!listing)
        return;
    for (const struct dirent *entry; !gpu->name[0] && (entry = readdir(listing));) {
        if (entry->d_name[0] == '.' || !is_gpu(class.text, entry->d_name))
            continue;
        snprintf(gpu->name, sizeof gpu->name, "%s", entry->d_name);
        gpu->folder = ep_path_of("%s/%s", class.text, gpu->name);
        read_offers(gpu);
    }
    closedir(listing);
}

bool ep_devfreq_offers_governor(const ep_devfreq *gpu, const char *governor)
{
    char words[sizeof gpu->governors];
    memcpy(words, gpu->governors, sizeof words);
    for (char *rest = words, *word; (word = strsep(&rest, " "));)
        if (*word && strcmp(word, governor) == 0)
            return strlen(word) < EP_GOVERNOR_SIZE;
    return false;
}

void ep_devfreq_governor(const ep_devfreq *gpu, char governor[EP_GOVERNOR_SIZE])
{
    governor[0] = '\0';
    if (gpu->name[0])
        ep_read_text(file_of(gpu, "governor").text, governor, EP_GOVERNOR_SIZE);
}

long long ep_devfreq_read(const ep_devfreq *gpu, const char *file)
{
    long long hertz;
    return gpu->name[0] && ep_read_integer(file_of(gpu, file).text, &hertz) ? hertz : 0;
}

static ep_status refuse(const char *path, ep_error *error)
{
    const bool is_forbidden = errno == EACCES || errno == EPERM;
    return ep_fail(error, EP_ERROR_CLOCK, "cannot write %s: %s%s", path, strerror(errno),
                   is_forbidden ? "; run as root (sudo), or let your group write it with the udev "
                                  "rule in the manual's page on boards"
                                : "");
}

static ep_status check_access(const ep_devfreq *gpu, const char *file, ep_error *error)
{
    const ep_path path = file_of(gpu, file);
    return faccessat(AT_FDCWD, path.text, W_OK, AT_EACCESS) == 0 ? EP_OK : refuse(path.text, error);
}

ep_status ep_devfreq_check_access(const ep_devfreq *gpu, const ep_clocks *clocks, ep_error *error)
{
    if (clocks->governor[0])
        EP_TRY(check_access(gpu, "governor", error));
    if (clocks->max) {
        EP_TRY(check_access(gpu, "max_freq", error));
        EP_TRY(check_access(gpu, "min_freq", error));
    }
    return EP_OK;
}

static ep_status write_line(const ep_devfreq *gpu, const char *file, const char *value,
                            ep_error *error)
{
    const ep_path path = file_of(gpu, file);
    char line[EP_GOVERNOR_SIZE + 1];
    const ssize_t length = snprintf(line, sizeof line, "%s\n", value);
    const int target = open(path.text, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (target < 0)
        return refuse(path.text, error);
    const ep_status status =
        write(target, line, (size_t)length) == length ? EP_OK : refuse(path.text, error);
    close(target);
    return status;
}

ep_status ep_devfreq_write(const ep_devfreq *gpu, const char *file, long long hertz,
                           ep_error *error)
{
    char value[24];
    snprintf(value, sizeof value, "%lld", hertz);
    return write_line(gpu, file, value, error);
}

ep_status ep_devfreq_set(const ep_devfreq *gpu, const ep_clocks *clocks, ep_error *error)
{
    int failures = 0;
    if (clocks->max) {
        /* Older kernels refuse a minimum above the maximum, even for a moment. */
        failures += ep_devfreq_write(gpu, "min_freq", gpu->frequencies[0], error) != EP_OK;
        failures += ep_devfreq_write(gpu, "max_freq", clocks->max, error) != EP_OK;
        failures += ep_devfreq_write(gpu, "min_freq", clocks->min, error) != EP_OK;
    }
    if (clocks->governor[0])
        failures += write_line(gpu, "governor", clocks->governor, error) != EP_OK;
    if (clocks->pinned)
        failures += ep_devfreq_write(gpu, EP_PINNED_FILE, clocks->pinned, error) != EP_OK;
    return failures ? EP_ERROR_CLOCK : EP_OK;
}
