/* The two lane lines of a drawn road, from Canny's edges and a Hough transform. */
#include <edgepipe.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 640,
    HEIGHT = 360,
    HORIZON = 120,
    LINES = 2,

    /* A line is the points where x cos(angle) + y sin(angle) = distance. */
    MOST_TILT = 70, /* degrees from upright; this leaves out the horizon */
    ANGLES = 2 * MOST_TILT + 1,
    FARTHEST = WIDTH + HEIGHT,
    DISTANCES = 2 * FARTHEST + 1,

    /* A stripe of paint has an edge on each side. Lines this near each other count as one. */
    NEAR_ANGLE = 5,
    NEAR_DISTANCE = 40,
};

typedef struct line {
    int angle, distance; /* indices into `votes` */
} line;

static uint8_t road[HEIGHT][WIDTH], edges[HEIGHT][WIDTH];
static int votes[ANGLES][DISTANCES];
static double cosines[ANGLES], sines[ANGLES];

/* Sky, grainy asphalt, and stripes that run from x = 300 and 340 at the horizon to 60 and 500. */
static void draw_road(void)
{
    uint32_t noise = 1;
    for (int y = 0; y < HEIGHT; y++) {
        const int left = 300 - (y - HORIZON), right = 340 + (y - HORIZON) * 2 / 3;
        for (int x = 0; x < WIDTH; x++) {
            const bool is_paint = abs(x - left) <= 2 || abs(x - right) <= 2;
            noise = noise * 1664525 + 1013904223;
            road[y][x] = (uint8_t)((y < HORIZON ? 170 : is_paint ? 220 : 60) + (noise >> 27));
        }
    }
}

static ep_status find_edges(ep_error *error)
{
    ep_params params;
    ep_params_init(&params);
    params.canny_low = 50;
    params.canny_high = 150;
    ep_context *context;
    ep_status status = ep_open(&params, &context, error);
    if (status == EP_OK)
        status = ep_process(context, WIDTH, HEIGHT, road[0], WIDTH, edges[0], WIDTH, error);
    ep_close(&context);
    return status;
}

/* Each edge pixel votes for every line through it. */
static void count_votes(void)
{
    for (int angle = 0; angle < ANGLES; angle++) {
        const double radians = (angle - MOST_TILT) * acos(-1) / 180;
        cosines[angle] = cos(radians);
        sines[angle] = sin(radians);
    }
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int angle = 0; edges[y][x] && angle < ANGLES; angle++)
                votes[angle][FARTHEST + lround(x * cosines[angle] + y * sines[angle])]++;
}

/* Gives the line with the most votes, and takes it and those near it out of the running. */
static line take_strongest(void)
{
    line best = {0, 0};
    for (int angle = 0; angle < ANGLES; angle++)
        for (int distance = 0; distance < DISTANCES; distance++)
            if (votes[angle][distance] > votes[best.angle][best.distance])
                best = (line){angle, distance};
    for (int angle = 0; angle < ANGLES; angle++)
        for (int distance = 0; distance < DISTANCES; distance++)
            if (abs(angle - best.angle) <= NEAR_ANGLE &&
                abs(distance - best.distance) <= NEAR_DISTANCE)
                votes[angle][distance] = 0;
    return best;
}

static long x_at(line line, int y)
{
    return lround((line.distance - FARTHEST - y * sines[line.angle]) / cosines[line.angle]);
}

int main(void)
{
    ep_error error;
    draw_road();
    if (find_edges(&error) != EP_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    count_votes();
    for (int i = 0; i < LINES; i++) {
        const line found = take_strongest();
        printf("a line from (%ld, %d) to (%ld, %d)\n", x_at(found, HORIZON), HORIZON,
               x_at(found, HEIGHT), HEIGHT);
    }
    return 0;
}
