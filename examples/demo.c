// Resizes a picture, rotates it and finds its edges, as demo.lua says, and writes the three to a
// PNG. It also prints each channel's mean, and how long the first run took.
//
//     demo BUNDLE OUT.png [IMAGE]
//
// Given a source-only bundle it compiles at run time, as most libraries do, for comparison.
#include "check.h"

#include <stb_image.h>
#include <stb_image_write.h>
#include <time.h>

enum { PANEL_SIDE = 400, PANELS = 3, CHANNELS = 3 };

struct picture {
    int width;
    int height;
    uint8_t *pixels;
};

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

// Colour ramps, and an arrow that points right.
static struct picture draw_picture(void)
{
    const struct picture picture = {480, 320, calloc((size_t)480 * 320, CHANNELS)};
    for (int at = 0; picture.pixels && at < picture.width * picture.height; at++) {
        const int x = at % picture.width;
        const int y = at / picture.width;
        const int arrow = x > 120 && abs(y - 160) < (x < 280 ? 24 : 360 - x);
        const uint8_t colour[] = {(uint8_t)(x / 2), (uint8_t)(y * 3 / 4), (uint8_t)(255 - x / 2)};
        memcpy(picture.pixels + (size_t)at * CHANNELS,
               arrow ? (const uint8_t[]){255, 255, 255} : colour, CHANNELS);
    }
    return picture;
}

// Turns a panel about its centre, by 30 degrees.
static kiln_tensor *new_rotation(kiln_context *context, int height, int width)
{
    const float cosine = 0.8660254F;
    const float sine = 0.5F;
    const float x = (float)(width - 1) / 2;
    const float y = (float)(height - 1) / 2;
    const float matrix[2][3] = {{cosine, sine, x - cosine * x - sine * y},
                                {-sine, cosine, y + sine * x - cosine * y}};
    return new_tensor(context, KILN_F32, 2, (int64_t[]){2, 3}, matrix);
}

static void save(kiln_tensor *sheet, kiln_queue *queue, int height, int width, const char *path)
{
    void *pixels = NULL;
    check(kiln_tensor_map(sheet, queue, KILN_READ, &pixels));
    if (!stbi_write_png(path, width, height, CHANNELS, pixels, 0)) {
        fprintf(stderr, "cannot write %s\n", path);
        exit(EXIT_FAILURE);
    }
    check(kiln_tensor_unmap(sheet, queue));
}

// Returns the time that the pipeline took, the loading of its kernels included.
static double process(kiln_context *context, const struct picture *picture, float *means,
                      const char *path)
{
    const int64_t shape[] = {picture->height, picture->width, CHANNELS};
    const int64_t longer = shape[0] > shape[1] ? shape[0] : shape[1];
    const int height = (int)((shape[0] * PANEL_SIDE + longer - 1) / longer);
    const int width = (int)((shape[1] * PANEL_SIDE + longer - 1) / longer);
    kiln_queue *queue = NULL;
    check(kiln_context_get_queue(context, &queue));
    kiln_tensor *inputs[] = {new_tensor(context, KILN_U8, 3, shape, picture->pixels),
                             new_rotation(context, height, width)};
    kiln_tensor *outputs[] = {new_tensor(context, KILN_U8, 3,
                                         (int64_t[]){height, (int64_t)PANELS * width, CHANNELS},
                                         NULL),
                              new_tensor(context, KILN_F32, 1, (int64_t[]){CHANNELS}, NULL)};
    const kiln_attr sizes[] = {kiln_attr_int("height", height), kiln_attr_int("width", width)};
    kiln_op op = kiln_op_make("panels");
    op.attrs = sizes;
    op.attr_count = 2;

    const double start = milliseconds();
    check(kiln_run_multi(queue, &op, inputs, 2, outputs, 2));
    check(kiln_tensor_read(outputs[1], queue, means, CHANNELS * sizeof *means));
    const double elapsed = milliseconds() - start;

    save(outputs[0], queue, height, PANELS * width, path);
    for (int at = 0; at < 2; at++) {
        check(kiln_tensor_destroy(inputs[at]));
        check(kiln_tensor_destroy(outputs[at]));
    }
    return elapsed;
}

static void count_bake(void *count, const char *message)
{
    (void)message;
    ++*(int *)count;
}

static kiln_context *open_context(const char *path, int *bakes)
{
    kiln_bundle *bundle = NULL;
    kiln_context *context = NULL;
    kiln_context_options options = kiln_context_options_make();
    check(kiln_bundle_open(path, &bundle));
    options.bundles = &bundle;
    options.bundle_count = 1;
    // This allows compiling from a bundle's source. With room for one byte, nothing is kept.
    options.bake_folder = ".";
    options.bake_folder_bytes = 1;
    options.on_bake = count_bake;
    options.on_bake_user = bakes;
    check(kiln_context_create(&options, &context));
    check(kiln_bundle_destroy(bundle));
    return context;
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 4) {
        fprintf(stderr, "usage: %s BUNDLE OUT.png [IMAGE]\n", argv[0]);
        return 2;
    }
    struct picture picture = argc == 4 ? (struct picture){0} : draw_picture();
    if (argc == 4 &&
        !(picture.pixels = stbi_load(argv[3], &picture.width, &picture.height, NULL, CHANNELS))) {
        fprintf(stderr, "cannot read the image %s: %s\n", argv[3], stbi_failure_reason());
        return EXIT_FAILURE;
    }

    int bakes = 0;
    float means[CHANNELS];
    kiln_device_info device;
    kiln_context *context = open_context(argv[1], &bakes);
    check(kiln_context_get_device(context, &device, sizeof device));
    const double elapsed = process(context, &picture, means, argv[2]);
    check(kiln_context_destroy(context));
    printf("Ran on %s: %d x %d pixels, written to %s\n", device.name, picture.width, picture.height,
           argv[2]);
    printf("Channel means: red %.3f, green %.3f, blue %.3f\n", means[0], means[1], means[2]);
    printf("Start-up %-27s %7.1f ms\n",
           bakes ? "compiling the same kernels:" : "from the bundle:", elapsed);
    free(picture.pixels);
    return EXIT_SUCCESS;
}
