// Mirrors a picture, multiplies it by a mask, gives it a replicated border, prints each channel's
// mean, and writes a PNG. It also prints how long the first run of those four ops took.
//
//     demo BUNDLE OUT.png [IMAGE]
//
// Given a source-only bundle it compiles at run time, as most libraries do, for comparison.
#include "check.h"

#include <stb_image.h>
#include <stb_image_write.h>
#include <time.h>

enum { BORDER = 16, CHANNELS = 3 };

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

// Bright in the middle and dim in the corners, with one value for each pixel.
static kiln_tensor *new_mask(kiln_context *context, kiln_queue *queue, int height, int width)
{
    kiln_tensor *mask = new_tensor(context, KILN_U8, 3, (int64_t[]){height, width, 1}, NULL);
    uint8_t *values = NULL;
    check(kiln_tensor_map(mask, queue, KILN_WRITE, (void **)&values));
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const double across = 2.0 * x / width - 1;
            const double down = 2.0 * y / height - 1;
            *values++ = (uint8_t)(255 - 110 * (across * across + down * down));
        }
    }
    check(kiln_tensor_unmap(mask, queue));
    return mask;
}

static void save(kiln_tensor *framed, kiln_queue *queue, const struct picture *picture,
                 const char *path)
{
    // A mapping shows the padding too, so the storage is the framed picture.
    void *storage = NULL;
    check(kiln_tensor_map(framed, queue, KILN_READ, &storage));
    if (!stbi_write_png(path, picture->width + 2 * BORDER, picture->height + 2 * BORDER, CHANNELS,
                        storage, 0)) {
        fprintf(stderr, "cannot write %s\n", path);
        exit(EXIT_FAILURE);
    }
    check(kiln_tensor_unmap(framed, queue));
}

// Returns the time that the four ops took, the loading of their kernels included.
static double process(kiln_context *context, const struct picture *picture, float *means,
                      const char *path)
{
    const int64_t shape[] = {picture->height, picture->width, CHANNELS};
    kiln_queue *queue = NULL;
    check(kiln_context_get_queue(context, &queue));
    kiln_tensor *image = new_tensor(context, KILN_U8, 3, shape, picture->pixels);
    kiln_tensor *mirrored = new_tensor(context, KILN_U8, 3, shape, NULL);
    kiln_tensor *mask = new_mask(context, queue, picture->height, picture->width);
    kiln_tensor *averages = new_tensor(context, KILN_F32, 1, (int64_t[]){CHANNELS}, NULL);
    kiln_tensor *framed = NULL;
    kiln_desc padded = kiln_desc_make(KILN_U8, 3, shape);
    padded.pad_before[0] = padded.pad_after[0] = padded.pad_before[1] = padded.pad_after[1] =
        BORDER;
    check(kiln_tensor_create(context, &padded, &framed));

    const double start = milliseconds();
    check(kiln_reverse(queue, image, (int32_t[]){1}, 1, mirrored));
    check(kiln_mul(queue, mirrored, mask, (kiln_ratio){1, 255}, KILN_ROUND_HALF_UP, KILN_SATURATE,
                   framed));
    check(kiln_fill_border(queue, framed, BORDER, KILN_BORDER_REPLICATE, kiln_int(0)));
    check(kiln_reduce(queue, "mean", framed, (int32_t[]){0, 1}, 2, 0, averages));
    check(kiln_tensor_read(averages, queue, means, CHANNELS * sizeof *means));
    const double elapsed = milliseconds() - start;

    save(framed, queue, picture, path);
    kiln_tensor *tensors[] = {image, mirrored, mask, averages, framed};
    for (size_t at = 0; at < sizeof tensors / sizeof(kiln_tensor *); at++) {
        check(kiln_tensor_destroy(tensors[at]));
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
