#include "cli/measuring/host.h"

#include "base/wait.h"
#include "cli/messages.h"
#include "cli/report.h"
#include "cli/signals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FEWEST_RATES = 4,
    MOST_RATES = 60,
};

typedef struct slot {
    ep_frame *frame;
    bool is_held; /* acquired or received, and not in the queue */
    int picture;
    double submitted_at;
} slot;

typedef struct turn {
    frame_set set; /* with the context whose turn it is */
    const host_load *load;
    const own_frames *own;
    stopwatch *watch;
    int shift; /* of the pictures among the buffers */
    uint64_t limit, submitted, received;
    double seconds, start, busy_seconds;
    slot slots[MAX_SET];
} turn;

static int picture_at(const turn *turn, uint64_t place)
{
    return (int)((place + (uint64_t)turn->shift) % (uint64_t)turn->set.count);
}

static void start_clock(turn *turn)
{
    stopwatch_start(turn->watch);
    turn->start = ep_now();
}

static void stop_clock(turn *turn)
{
    stopwatch_stop(turn->watch, turn->received,
                   turn->load->rate > 0 ? turn->busy_seconds : ep_now() - turn->start);
}

static bool wants_more(const turn *turn)
{
    return turn->submitted == 0 || (turn->submitted < turn->limit && !signals_caught() &&
                                    ep_now() < turn->start + turn->seconds);
}

/* Waits until the next frame is due, and gives the time. */
static double begin_frame(turn *turn)
{
    turn->submitted++;
    if (turn->load->rate > 0) {
        const double due = turn->start + (double)turn->submitted / turn->load->rate;
        usleep((useconds_t)(1e6 * fmax(due - ep_now(), 0)));
    }
    return ep_now();
}

static void end_frame(turn *turn, double begun)
{
    const double latency = ep_now() - begun;
    stopwatch_add_latency(turn->watch, latency);
    turn->busy_seconds += latency;
    turn->received++;
}

static ep_status make_plain_calls(turn *turn, ep_error *error)
{
    const own_frames *own = turn->own;
    for (int pair = 0; pair < own->count; pair++)
        EP_TRY(own_frames_fill(own, pair, picture_at(turn, (uint64_t)pair), error));
    start_clock(turn);
    for (int pair = 0; wants_more(turn); pair = (pair + 1) % own->count) {
        const double begun = begin_frame(turn);
        EP_TRY(ep_process_image(turn->set.context, &own->inputs[pair].image,
                                &own->outputs[pair].image, error));
        end_frame(turn, begun);
    }
    stop_clock(turn);
    for (int pair = 0; pair < own->count && (uint64_t)pair < turn->received; pair++)
        EP_TRY(own_frames_check(own, pair, picture_at(turn, (uint64_t)pair), error));
    return EP_OK;
}

/* A frame that comes straight back from the pool still holds its picture. */
static ep_status take(turn *turn, slot *slot, int picture, ep_error *error)
{
    const ep_frame *last = slot->frame;
    if (turn->load->style == HOST_ONE_FRESH)
        ep_empty_pool(turn->set.context);
    EP_TRY(frame_set_take(&turn->set, &slot->frame, error));
    slot->is_held = true;
    if (slot->frame != last || turn->load->style != HOST_QUEUE) {
        slot->picture = picture;
        memcpy(slot->frame->input, turn->set.inputs[picture], turn->set.plane_bytes);
    }
    return EP_OK;
}

static void give_back(turn *turn, slot *slot)
{
    if (slot->is_held)
        ep_release(turn->set.context, slot->frame);
    slot->is_held = false;
}

static ep_status submit(turn *turn, slot *slot, ep_error *error)
{
    slot->submitted_at = begin_frame(turn);
    EP_TRY(ep_submit(turn->set.context, slot->frame, error));
    slot->is_held = false;
    return EP_OK;
}

static ep_status receive_and_resubmit(turn *turn, slot *slot, ep_error *error)
{
    slot->is_held = true; /* a lost frame comes back too, and NULL may be released */
    EP_TRY(ep_receive(turn->set.context, EP_FOREVER, &slot->frame, error));
    end_frame(turn, slot->submitted_at);
    if (!wants_more(turn))
        return EP_OK;
    give_back(turn, slot);
    EP_TRY(take(turn, slot, picture_at(turn, turn->submitted), error));
    return submit(turn, slot, error);
}

/* Takes as many frames as are to be in flight, or as the pool allows. */
static ep_status fill_slots(turn *turn, uint64_t *depth, ep_error *error)
{
    const bool is_full = turn->load->style == HOST_QUEUE && turn->load->rate == 0;
    const uint64_t most = is_full ? EP_MIN((uint64_t)turn->set.count, turn->limit) : 1;
    EP_TRY(take(turn, &turn->slots[0], picture_at(turn, 0), error));
    for (*depth = 1; *depth < most; ++*depth) {
        const ep_status status = take(turn, &turn->slots[*depth], picture_at(turn, *depth), error);
        if (status != EP_OK)
            return status == EP_TIMEOUT ? EP_OK : status;
    }
    return EP_OK;
}

static ep_status use_the_queue(turn *turn, ep_error *error)
{
    uint64_t depth;
    EP_TRY(fill_slots(turn, &depth, error));
    start_clock(turn);
    for (uint64_t i = 0; i < depth; i++)
        EP_TRY(submit(turn, &turn->slots[i], error));
    for (uint64_t i = 0; turn->received < turn->submitted; i = i + 1 < depth ? i + 1 : 0)
        EP_TRY(receive_and_resubmit(turn, &turn->slots[i], error));
    stop_clock(turn);
    for (const slot *slot = turn->slots; slot < turn->slots + depth; slot++)
        EP_TRY(frame_set_check(&turn->set, slot->picture, slot->frame, EP_TASK_FILTER, error));
    return EP_OK;
}

static ep_status take_turn(turn *turn, ep_error *error)
{
    const ep_status status =
        turn->own->count ? make_plain_calls(turn, error) : use_the_queue(turn, error);
    for (int i = 0; i < MAX_SET; i++)
        give_back(turn, &turn->slots[i]);
    return signals_caught() ? ep_fail(error, EP_CANCELLED, "cancelled") : status;
}

static void add_rate(const turn *turn)
{
    const stopwatch *watch = turn->watch;
    const double rate = 1e3 / watch->wall_ms[watch->turns - 1];
    ep_info info;
    ep_get_info(turn->set.context, &info);
    json_array_append_new(turn->load->rates, json_pack("{s:f, s:f, s:o}", "seconds", watch->seconds,
                                                       "frames_per_second", rate, "peak_celsius",
                                                       json_measure(info.peak_celsius)));
    char line[80];
    snprintf(line, sizeof line, "sustained: %.0f of %.0f s, %.1f frames/s", watch->seconds,
             turn->load->seconds, rate);
    if (status_line_is_shown())
        status_line_show(line);
}

/* One uncounted lap makes the pool's frames, maps the pages and wakes the device. */
static ep_status warm_up(turn turn, ep_error *error)
{
    host_load flat_out = *turn.load;
    flat_out.rate = 0;
    turn.load = &flat_out;
    turn.limit = (uint64_t)turn.set.count;
    turn.seconds = INFINITY;
    ep_keep_inputs(turn.set.context);
    EP_TRY(take_turn(&turn, error));
    memset(turn.watch, 0, sizeof *turn.watch);
    return EP_OK;
}

static ep_status take_counted_turn(turn turn, int round, int turns, ep_error *error)
{
    const host_load *load = turn.load;
    turn.shift = round + 1;
    turn.limit =
        load->frames ? ((uint64_t)load->frames + (uint64_t)round) / (uint64_t)turns : UINT64_MAX;
    turn.seconds = load->seconds > 0 ? load->seconds / turns : INFINITY;
    EP_TRY(take_turn(&turn, error));
    if (load->rates)
        add_rate(&turn);
    return EP_OK;
}

static ep_status take_turns(const turn *rivals, int count, const host_load *load, ep_error *error)
{
    const int turns = load->rates ? (int)fmax(FEWEST_RATES, fmin(load->seconds, MOST_RATES))
                                  : turns_for(load->frames);
    for (int i = 0; i < count; i++)
        EP_TRY(warm_up(rivals[i], error));
    for (int round = 0; round < turns; round++)
        for (int i = 0; i < count; i++)
            EP_TRY(take_counted_turn(rivals[i], round, turns, error));
    return EP_OK;
}

host_load load_of_style(host_style style, int frames, double seconds)
{
    if (frames)
        seconds *= style == HOST_QUEUE ? 0 : turns_for(0);
    return (host_load){style, frames, seconds, .heap = NO_HEAP};
}

ep_status time_host(frame_set *set, ep_context *const *contexts, int count, const host_load *load,
                    timing *timings, ep_error *error)
{
    stopwatch *watches = calloc((size_t)count, sizeof *watches);
    if (!watches)
        return ep_out_of_memory(error);
    frame_set_release(set);
    own_frames own = {0};
    turn rivals[MAX_RIVALS] = {0};
    for (int i = 0; i < count; i++) {
        rivals[i] = (turn){.set = *set, .load = load, .own = &own, .watch = &watches[i]};
        rivals[i].set.context = contexts[i];
    }
    ep_status status = EP_OK;
    if (load->style == HOST_PLAIN || load->style == HOST_DMABUF)
        status =
            own_frames_open(&own, set, load->style == HOST_PLAIN ? NO_HEAP : load->heap, error);
    if (status == EP_OK)
        status = take_turns(rivals, count, load, error);
    for (int i = 0; i < count && status == EP_OK; i++)
        timings[i] = stopwatch_read(&watches[i]);
    own_frames_close(&own);
    free(watches);
    return status;
}
