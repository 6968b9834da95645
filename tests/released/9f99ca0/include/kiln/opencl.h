// Kiln inside an existing OpenCL program. Kiln retains what it adopts, so the application may
// release its own reference at any time. What it hands out is borrowed: retain it to keep it.
// To adopt a cl_mem, import it with KILN_IMPORT_CL_MEM.
#ifndef KILN_OPENCL_H
#define KILN_OPENCL_H

#include <CL/cl.h>
#include <kiln/kiln.h>

#ifdef __cplusplus
extern "C" {
#endif

// The options' device filters are ignored.
KILN_API kiln_status kiln_context_from_cl(const kiln_context_options *options, cl_context handle,
                                          cl_device_id device, kiln_context **context);
KILN_API kiln_status kiln_context_get_cl(const kiln_context *context, cl_context *handle,
                                         cl_device_id *device);

// The queue must be in order, and on the context's device.
KILN_API kiln_status kiln_queue_from_cl(kiln_context *context, cl_command_queue handle,
                                        kiln_queue **queue);
KILN_API kiln_status kiln_queue_get_cl(const kiln_queue *queue, cl_command_queue *handle);

// The buffer, and the byte in it at which the tensor's storage starts.
KILN_API kiln_status kiln_tensor_get_cl(const kiln_tensor *tensor, cl_mem *handle,
                                        uint64_t *offset);

KILN_API kiln_status kiln_event_from_cl(kiln_context *context, cl_event handle, kiln_event **event);
KILN_API kiln_status kiln_event_get_cl(const kiln_event *event, cl_event *handle);

#ifdef __cplusplus
}
#endif

#endif
