/* One frame, in buffers of your own. */
#include <edgepipe.h>
#include <stdio.h>

enum {
    WIDTH = 16,
    HEIGHT = 8,
};

int main(void)
{
    uint8_t picture[HEIGHT][WIDTH], edges[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            picture[y][x] = x < WIDTH / 2 ? 0 : 64;

    ep_context *context;
    ep_error error;
    ep_status status = ep_open(NULL, &context, &error);
    if (status == EP_OK)
        status = ep_process(context, WIDTH, HEIGHT, picture[0], WIDTH, edges[0], WIDTH, &error);
    ep_close(&context);
    if (status != EP_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (int x = 0; x < WIDTH; x++)
        printf("%d ", edges[0][x]);
    printf("\n");
    return 0;
}
