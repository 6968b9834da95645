// A photo to its five best labels, with ResNet-18. Cropping, resizing, the model and the ranking
// are one plan, which classify.lua describes.
//
//     classify BUNDLE LABELS.txt PHOTO...
#include "check.h"

#include <stb_image.h>
#include <time.h>

enum { CLASSES = 1000, BEST = 5, LABEL_BYTES = 256, CHANNELS = 3 };

static char labels[CLASSES][LABEL_BYTES];

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static void read_labels(const char *path)
{
    FILE *file = fopen(path, "r");
    for (int at = 0; at < CLASSES; at++) {
        if (!file || !fgets(labels[at], LABEL_BYTES, file)) {
            fprintf(stderr, "cannot read %d labels from %s\n", CLASSES, path);
            exit(EXIT_FAILURE);
        }
    }
    fclose(file);
}

static kiln_tensor *load_photo(kiln_context *context, const char *path)
{
    int width = 0;
    int height = 0;
    uint8_t *pixels = stbi_load(path, &width, &height, NULL, CHANNELS);
    if (!pixels) {
        fprintf(stderr, "cannot read %s: %s\n", path, stbi_failure_reason());
        exit(EXIT_FAILURE);
    }
    kiln_tensor *photo =
        new_tensor(context, KILN_U8, 3, (int64_t[]){height, width, CHANNELS}, pixels);
    stbi_image_free(pixels);
    return photo;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: %s BUNDLE LABELS.txt PHOTO...\n", argv[0]);
        return 2;
    }
    read_labels(argv[2]);
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    check(kiln_context_open(argv[1], &context));
    check(kiln_context_get_queue(context, &queue));
    const kiln_op op = kiln_op_make("classify");
    kiln_tensor *outputs[] = {new_tensor(context, KILN_F32, 1, (int64_t[]){BEST}, NULL),
                              new_tensor(context, KILN_I32, 1, (int64_t[]){BEST}, NULL)};

    for (int at = 3; at < argc; at++) {
        kiln_tensor *photo = load_photo(context, argv[at]);
        float scores[BEST];
        int32_t classes[BEST];
        const double start = milliseconds();
        check(kiln_run_multi(queue, &op, &photo, 1, outputs, 2));
        check(kiln_tensor_read(outputs[0], queue, scores, sizeof scores));
        check(kiln_tensor_read(outputs[1], queue, classes, sizeof classes));
        printf("%s, in %.0f ms%s:\n", argv[at], milliseconds() - start,
               at == 3 ? " with loading the model" : "");
        for (int place = 0; place < BEST; place++) {
            printf("%6.1f%%  %s", 100 * (double)scores[place], labels[classes[place]]);
        }
        check(kiln_tensor_destroy(photo));
    }

    check(kiln_tensor_destroy(outputs[0]));
    check(kiln_tensor_destroy(outputs[1]));
    check(kiln_context_destroy(context));
    return EXIT_SUCCESS;
}
