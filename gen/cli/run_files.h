// Moves the operands of `kiln run` between .npy files and tensors.
#ifndef KILN_CLI_RUN_FILES_H
#define KILN_CLI_RUN_FILES_H

#include "cli/run_options.h"
#include "npy/npy.h"

struct input {
    struct kiln_bytes file; // The owner frees it.
    struct npy array;
};

// Reads input number `index`, and gives it the type and quantisation that the options name.
kiln_status input_read(const char *path, const struct request *request, size_t index,
                       struct input *input);

kiln_status input_upload(const struct input *input, kiln_queue *queue, kiln_tensor *tensor);

// Saves the tensor's whole storage, so any padding becomes part of the array.
kiln_status output_save(kiln_tensor *tensor, kiln_queue *queue, const char *path);

#endif
