// Kiln's plans and the plain OpenCL work that they are compared with, timed by one loop.
#include "bench.h"

#include <stdlib.h>
#include <time.h>

struct bench_task {
    bool (*enqueue)(const bench_task *task);

    kiln_plan *plan;
    kiln_tensor *inputs[KILN_MAX_INPUTS];
    size_t input_count;
    kiln_tensor *output;

    cl_kernel kernel;
    size_t items;
    size_t group;

    cl_mem source;
    cl_mem target;
    size_t bytes;
};

static void release(const bench_task *task)
{
    if (task->plan) {
        kiln_plan_destroy(task->plan);
    }
    if (task->kernel) {
        clReleaseKernel(task->kernel);
    }
}

static bench_task *keep(const bench_task *task)
{
    bench_task *kept = malloc(sizeof *kept);
    if (!kept) {
        release(task);
        check_cl(CL_OUT_OF_HOST_MEMORY, "malloc");
        return NULL;
    }
    *kept = *task;
    return kept;
}

bool bench_task_destroy(bench_task *task)
{
    release(task);
    free(task);
    return true;
}

static bool get_buffer(const kiln_tensor *tensor, cl_mem *buffer)
{
    uint64_t offset = 0;
    return check_kiln(kiln_tensor_get_cl(tensor, buffer, &offset));
}

static bool enqueue_plan(const bench_task *task)
{
    return check_kiln(
        kiln_plan_run(task->plan, session.queue, task->inputs, task->input_count, task->output));
}

bench_task *bench_plan(const char *name, const int32_t *axes, size_t axis_count, int32_t divisor,
                       const int64_t *border, kiln_border_mode mode, int64_t value,
                       kiln_tensor *const *inputs, size_t input_count, kiln_tensor *output)
{
    kiln_op op = kiln_op_make(name);
    if (border) {
        memcpy(op.before, border, sizeof op.before);
        memcpy(op.after, border, sizeof op.after);
        op.mode = mode;
        op.value = kiln_int(value);
    } else if (axis_count > 0) {
        op.axes = axes;
        op.axis_count = axis_count;
    }
    if (divisor != 1) {
        op.scale.denominator = divisor;
        op.rounding = KILN_ROUND_HALF_UP;
    }

    bench_task task = {.enqueue = enqueue_plan, .input_count = input_count, .output = output};
    kiln_desc descs[KILN_MAX_INPUTS];
    const kiln_desc *input_descs[KILN_MAX_INPUTS] = {NULL};
    for (size_t i = 0; i < input_count; i++) {
        task.inputs[i] = inputs[i];
        input_descs[i] = &descs[i];
        if (!check_kiln(kiln_tensor_get_desc(inputs[i], &descs[i], sizeof descs[i]))) {
            return NULL;
        }
    }
    kiln_desc output_desc;
    bool planned = check_kiln(kiln_tensor_get_desc(output, &output_desc, sizeof output_desc)) &&
                   check_kiln(kiln_plan_create(session.context, &op, input_descs, input_count,
                                               &output_desc, &task.plan));
    return planned ? keep(&task) : NULL;
}

bool bench_plan_info(const bench_task *task, kiln_plan_info *info, size_t info_size)
{
    return check_kiln(kiln_plan_get_info(task->plan, info, info_size));
}

static bool enqueue_kernel(const bench_task *task)
{
    return check_cl(clEnqueueNDRangeKernel(session.driver_queue, task->kernel, 1, NULL,
                                           &task->items, &task->group, 0, NULL, NULL),
                    "clEnqueueNDRangeKernel");
}

bench_task *bench_compile(const char *source, const char *options, const char *name)
{
    cl_int status = CL_SUCCESS;
    cl_program program =
        clCreateProgramWithSource(session.driver_context, 1, &source, NULL, &status);
    if (!check_cl(status, "clCreateProgramWithSource")) {
        return NULL;
    }
    bench_task task = {.enqueue = enqueue_kernel};
    if (check_cl(clBuildProgram(program, 1, &session.driver_device, options, NULL, NULL),
                 "clBuildProgram")) {
        task.kernel = clCreateKernel(program, name, &status);
        check_cl(status, "clCreateKernel");
    }
    clReleaseProgram(program);
    return task.kernel ? keep(&task) : NULL;
}

bool bench_bind(bench_task *task, kiln_tensor *const *tensors, size_t count, size_t items,
                size_t group)
{
    task->items = items;
    task->group = group;
    cl_uint total = 0;
    bool bound =
        check_cl(clGetKernelInfo(task->kernel, CL_KERNEL_NUM_ARGS, sizeof total, &total, NULL),
                 "clGetKernelInfo");
    for (cl_uint i = 0; bound && i < total; i++) {
        const cl_ulong zero = 0;
        cl_mem buffer = NULL;
        if (i < count && !get_buffer(tensors[i], &buffer)) {
            return false;
        }
        bound = check_cl(buffer ? clSetKernelArg(task->kernel, i, sizeof(cl_mem), &buffer)
                                : clSetKernelArg(task->kernel, i, sizeof zero, &zero),
                         "clSetKernelArg");
    }
    return bound;
}

static bool enqueue_copy(const bench_task *task)
{
    return check_cl(clEnqueueCopyBuffer(session.driver_queue, task->source, task->target, 0, 0,
                                        task->bytes, 0, NULL, NULL),
                    "clEnqueueCopyBuffer");
}

bench_task *bench_driver_copy(kiln_tensor *source, kiln_tensor *target, size_t bytes)
{
    bench_task task = {.enqueue = enqueue_copy, .bytes = bytes};
    bool found = get_buffer(source, &task.source) && get_buffer(target, &task.target);
    return found ? keep(&task) : NULL;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool finish(void)
{
    return check_kiln(kiln_queue_finish(session.queue));
}

bool bench_time(const bench_task *task, int32_t runs, bool wait_each, double seconds[2])
{
    bool fine = finish();
    double start = now();
    for (int32_t run = 0; fine && run < runs; run++) {
        fine = task->enqueue(task) && (!wait_each || finish());
    }
    seconds[0] = now() - start;
    fine = fine && finish();
    seconds[1] = now() - start;
    return fine;
}
