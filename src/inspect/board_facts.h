/* What `doctor` shows of the board, as plain data. */
#ifndef EP_INSPECT_BOARD_FACTS_H
#define EP_INSPECT_BOARD_FACTS_H

#include "base/files.h"

enum {
    EP_INSPECT_MAX_STEPS = 64,
    EP_INSPECT_MAX_ZONES = 4,
    EP_INSPECT_MAX_FOLDERS = 3,
};

typedef struct ep_clock_facts {
    char devfreq[NAME_MAX + 1]; /* empty if the board has no GPU there; the rest is then zero */
    char governor[32];
    char governors[256]; /* those on offer, separated by spaces */
    int current_mhz, min_mhz, max_mhz;
    int steps_mhz[EP_INSPECT_MAX_STEPS], step_count;
    ep_path pending_record; /* of a run that has not restored the clocks yet; otherwise empty */
} ep_clock_facts;

typedef struct ep_zone_facts {
    char type[32];
    double celsius; /* NaN if the sensor cannot be read */
} ep_zone_facts;

/* A folder that is searched for stored kernels, and how many files of each kind it holds. */
typedef struct ep_folder_facts {
    ep_path path;
    int binaries, tunings;
} ep_folder_facts;

typedef struct ep_board_facts {
    const char *sysfs_root, *lock_path; /* the caller's strings, or the defaults */
    char lock_state[128];               /* "free", "held by ..." or why that is unknown */
    uint64_t spare_bytes;
    ep_clock_facts clocks;
    bool is_throttling;
    int zone_count, folder_count;
    ep_zone_facts zones[EP_INSPECT_MAX_ZONES];
    ep_folder_facts folders[EP_INSPECT_MAX_FOLDERS]; /* in the order of search */
} ep_board_facts;

/*
 * Restores the clocks that a killed run left changed, as ep_open() does, and then reads the board.
 * It fails only if the parameters are wrong.
 */
ep_status ep_inspect_board(const ep_params *given, ep_board_facts *facts, ep_error *error);

#endif
