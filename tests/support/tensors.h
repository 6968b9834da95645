// Short ways to make and check tensors on the fixture's device.
#ifndef SUPPORT_TENSORS_H
#define SUPPORT_TENSORS_H

#include "support/call.h"

kiln_tensor *tensor_new(kiln_desc desc);
kiln_tensor *tensor_declared(kiln_desc desc);
kiln_tensor *tensor_of(kiln_desc desc, value_list values);
kiln_tensor *tensor_slice(kiln_tensor *parent, int32_t axis, int64_t start, int64_t count,
                          int64_t step);
void *tensor_mapped(kiln_tensor *tensor, kiln_access access);

// The tensors above that the test has not destroyed itself must be passed here.
#define DESTROY(...) destroy_tensors((kiln_tensor *[]){__VA_ARGS__, NULL})
void destroy_tensors(kiln_tensor *const *tensors);

// The values repeat to the tensor's end.
#define EXPECT_HOLDS(tensor, ...) expect_holds(tensor, VALUES(__VA_ARGS__), __FILE__, __LINE__)
void expect_holds(const kiln_tensor *tensor, value_list values, const char *file, int line);

// mul with its default options.
kiln_status multiply(kiln_queue *queue, kiln_tensor *a, kiln_tensor *b, kiln_tensor *output);

#endif
