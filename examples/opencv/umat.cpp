// Runs a Kiln op between two OpenCV ones, on OpenCV's own buffers and queue, with no copy.
// OpenCV takes a GPU unless OPENCV_OPENCL_DEVICE names another device, such as ":CPU:".
#include "kernels.h"

#include <kiln/opencl.h>
#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>

#include <cstdio>
#include <cstdlib>

static void check(kiln_status status)
{
    if (status != KILN_OK) {
        std::fprintf(stderr, "%s\n", kiln_last_error());
        std::exit(EXIT_FAILURE);
    }
}

// The matrix must outlive the tensor, since OpenCV reuses the buffers of those that are gone.
static kiln_tensor *share(kiln_context *context, const cv::UMat &image, kiln_type type,
                          cv::AccessFlag access)
{
    const int64_t shape[] = {image.rows, image.cols, image.channels()};
    kiln_desc desc = kiln_desc_make(type, 3, shape);
    desc.strided = 1;
    desc.strides[0] = static_cast<int64_t>(image.step1());
    desc.strides[1] = image.channels();
    desc.strides[2] = 1;

    kiln_import memory =
        kiln_import_make(KILN_IMPORT_CL_MEM, image.handle(access), image.u->size - image.offset);
    memory.offset = image.offset;
    kiln_tensor *tensor = nullptr;
    check(kiln_tensor_declare(context, &desc, &tensor));
    check(kiln_tensor_import(tensor, &memory));
    return tensor;
}

int main()
{
    if (!cv::ocl::useOpenCL()) {
        std::fputs("OpenCV has no OpenCL device; set OPENCV_OPENCL_DEVICE\n", stderr);
        return EXIT_FAILURE;
    }
    kiln_bundle *bundle = nullptr;
    kiln_context *context = nullptr;
    kiln_queue *queue = nullptr;
    kiln_context_options options = kiln_context_options_make();
    options.bundles = &bundle;
    options.bundle_count = 1;
    check(kiln_bundle_open_memory(kernels_kiln, kernels_kiln_size, &bundle));
    check(kiln_context_from_cl(
        &options, static_cast<cl_context>(cv::ocl::Context::getDefault().ptr()),
        static_cast<cl_device_id>(cv::ocl::Device::getDefault().ptr()), &context));
    // One queue keeps both libraries' work in order.
    check(kiln_queue_from_cl(
        context, static_cast<cl_command_queue>(cv::ocl::Queue::getDefault().ptr()), &queue));

    cv::UMat frame(480, 640, CV_8UC3, cv::Scalar::all(0));
    cv::UMat crop = frame(cv::Rect(100, 50, 224, 224));
    crop.setTo(cv::Scalar(64, 128, 224));
    const cv::UMat normalized(crop.size(), CV_32FC3);

    kiln_tensor *input = share(context, crop, KILN_U8, cv::ACCESS_READ);
    kiln_tensor *output = share(context, normalized, KILN_F32, cv::ACCESS_WRITE);
    const kiln_op normalize = kiln_op_make("normalize");
    check(kiln_run(queue, &normalize, &input, 1, output));

    const cv::Scalar mean = cv::mean(normalized);
    std::printf("%g %g %g\n", mean[0], mean[1], mean[2]);

    kiln_tensor_destroy(input);
    kiln_tensor_destroy(output);
    kiln_queue_destroy(queue);
    kiln_context_destroy(context);
    kiln_bundle_destroy(bundle);
    return EXIT_SUCCESS;
}
