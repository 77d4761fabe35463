/* Filters a step with the options in its arguments (NAME VALUE...), and says how it was done. */
#include <edgepipe.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static const uint8_t STEP[] = {0, 0, 0, 0, 64, 64, 64, 64};
    uint8_t edges[8];
    ep_params params;
    ep_error error;
    ep_context *context = NULL;
    /* As a daemon does. A library that was loaded by a relative path must still know its place. */
    if (chdir("/") != 0)
        return 1;
    ep_params_init(&params);
    ep_status status = EP_OK;
    for (int i = 1; status == EP_OK && i + 1 < argc; i += 2)
        status = ep_params_set(&params, argv[i], argv[i + 1], &error);
    if (status == EP_OK)
        status = ep_open(&params, &context, &error);
    if (status == EP_OK)
        status = ep_process(context, 8, 1, STEP, 8, edges, 8, &error);
    if (status == EP_OK) {
        ep_info info;
        ep_get_info(context, &info);
        printf("%s %d\n", info.kernel_origin ? info.kernel_origin : "native", edges[3]);
    } else {
        puts(error.message);
    }
    ep_close(&context);
    return 0;
}
