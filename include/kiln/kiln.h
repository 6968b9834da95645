// The whole C API, apart from OpenCL interop (kiln/opencl.h).
#ifndef KILN_KILN_H
#define KILN_KILN_H

#include <kiln/bundle.h>
#include <kiln/context.h>
#include <kiln/describe.h>
#include <kiln/device.h>
#include <kiln/op.h>
#include <kiln/plan.h>
#include <kiln/queue.h>
#include <kiln/runner.h>
#include <kiln/status.h>
#include <kiln/tensor.h>
#include <kiln/trace.h>
#include <kiln/type.h>

#endif
