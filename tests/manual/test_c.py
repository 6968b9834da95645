"""The manual's C. A fragment is put in a program that declares what it uses."""

import os
import string
from pathlib import Path

from harness import NEG, build, execute, write
from manual import block, general_only, shell

LIBRARY = {"LD_LIBRARY_PATH": os.environ["KILN_BUILD_FOLDER"] + "/runtime"}
PROGRAM = string.Template(r"""
#define CL_TARGET_OPENCL_VERSION 120
#include <kiln/opencl.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) ((call) ? fprintf(stderr, "%s\n", kiln_last_error()), exit(1) : (void)0)
#define DESC(type, ...) \
    kiln_desc_make(type, sizeof(int64_t[]){__VA_ARGS__} / 8, (int64_t[]){__VA_ARGS__})

kiln_context *context;
kiln_queue *queue;

kiln_tensor *tensor_of(kiln_desc desc, const void *elements, size_t bytes)
{
    kiln_tensor *tensor;
    CHECK(kiln_tensor_create(context, &desc, &tensor));
    CHECK(elements && kiln_tensor_write(tensor, queue, elements, bytes));
    return tensor;
}

void print_floats(kiln_tensor *tensor, size_t count)
{
    float values[8];
    CHECK(kiln_tensor_read(tensor, queue, values, count * sizeof *values));
    for (size_t at = 0; at < count; at++) {
        printf("%g ", values[at]);
    }
}

void log_message(void *user, const char *message)
{
    printf("logged: %s\n", message);
}

int main(void)
{
    kiln_bundle *bundle;
    CHECK(kiln_bundle_open("app.kiln", &bundle));
    kiln_context_options options = kiln_context_options_make();
    options.bundles = &bundle;
    options.bundle_count = 1;
    $options
    CHECK(kiln_context_create(&options, &context));
    CHECK(kiln_context_get_queue(context, &queue));
    {
        $body
    }
}
""")
COMPILE = "cc -Wall -Werror app.c $(pkg-config --cflags --libs kiln OpenCL)"


def printed_by(*body, options=""):
    write("app.c", PROGRAM.substitute(options=options, body="\n".join(body)))
    shell(f"{COMPILE} -o app")
    return execute("./app", env=LIBRARY).stdout


def test_the_whole_program():
    write("app.c", block("docs/api.md", "c", "int main"))
    assert shell(block("docs/api.md", "sh", "cc app.c"), **LIBRARY).endswith("\n6 15\n")


def test_the_program_that_runs_a_model():
    model = """pipeline "model" { inputs = "f32 image[n, 3, h, w]", outputs = "logits",
      body = function(op, image) return image + 2 end }"""
    build(general_only(model), output="model.kiln")
    write("app.c", block("docs/models.md", "c"))
    printed = shell(block("docs/models.md", "sh", "cc app.c"), **LIBRARY)
    assert printed == f"{3 * 224 * 224} logits, from 2\n"


def test_a_plan_with_options():
    build(general_only('mean { types = { "u8" } }'))
    before = """
        const kiln_desc frames_desc = DESC(KILN_U8, 2, 2, 2);
        kiln_tensor *frames = tensor_of(frames_desc, (uint8_t[]){1, 2, 3, 4, 5, 6, 7, 8}, 8);
        kiln_tensor *means;
        kiln_plan *plan;"""
    after = 'print_floats(means, 2); printf("rank %d", result.rank);'
    assert printed_by(before, block("docs/api.md", "c", '"mean"'), after) == "2.5 6.5 rank 3"


def test_a_pipeline_with_two_outputs():
    build(general_only(block("docs/pipelines.md", "lua", "standardise")))
    before = """
        const kiln_desc desc = DESC(KILN_U8, 1, 2, 3), *inputs[] = {&desc};
        kiln_tensor *photo = tensor_of(desc, (uint8_t[]){1, 2, 3, 5, 6, 7}, 6);
        kiln_tensor *means = tensor_of(DESC(KILN_F32, 3), NULL, 0);
        kiln_tensor *planes = tensor_of(DESC(KILN_F16, 3, 1, 2), NULL, 0);
        kiln_plan *plan;"""
    code = block("docs/api.md", "c", "standardise")
    assert printed_by(before, code, "print_floats(means, 3);") == "3 4 5 "


def test_a_parameter_of_an_own_op():
    build(general_only(block("docs/own-ops.md", "lua")))
    before = """
        kiln_tensor *image = tensor_of(DESC(KILN_F32, 2), (float[]){0.7f, 0.9f}, 8);
        kiln_tensor *mask = tensor_of(DESC(KILN_U8, 2), NULL, 0);"""
    after = """
        uint8_t bytes[2];
        CHECK(kiln_tensor_read(mask, queue, bytes, 2));
        printf("%d %d", bytes[0], bytes[1]);"""
    assert printed_by(before, block("docs/own-ops.md", "c"), after) == "0 255"


def test_a_context_bakes_after_a_driver_update():
    write("app.lua", NEG.replace("i32", "f32"))
    shell(block("docs/deployment.md", "sh", "--with-source"))
    options = block("docs/deployment.md", "c") + 'options.tag = "updated";'
    # The page's folder is a phone's.
    options += 'options.bake_folder = "baked";'
    body = """
        kiln_tensor *x = tensor_of(DESC(KILN_F32, 1), (float[]){2}, 4);
        const kiln_op op = kiln_op_make("neg");
        CHECK(kiln_run(queue, &op, &x, 1, x));
        print_floats(x, 1);"""
    message, result = printed_by(body, options=options).splitlines()
    assert message.startswith("logged: ") and result == "-2 "
    assert any(Path("baked").iterdir())


def test_a_check_at_the_first_start():
    model = 'pipeline "model" { inputs = "f32 x[n]", body = function(op, x) return -x end }'
    before = """const char *cache_folder = "checked";
        #define fall_back puts"""
    for options, printed in ([], "holds no answers"), (["--answers"], ""):
        build(general_only(model), *options)
        found = printed_by(before, block("docs/checks.md", "c"))
        assert printed in found and bool(found) == bool(printed)


def test_a_ring_of_camera_buffers():
    build(NEG.replace("i32", "f32"))
    before = """
        const kiln_desc desc = DESC(KILN_F32, 2), *inputs[] = {&desc};
        kiln_tensor *frame = tensor_of(desc, (float[]){1, 2}, 8);
        kiln_tensor *output = tensor_of(desc, NULL, 0);
        const kiln_op op = kiln_op_make("neg");
        kiln_plan *plan;
        kiln_event *done;
        CHECK(kiln_plan_create(context, &op, inputs, 1, &desc, &plan));
        cl_context handle;
        cl_device_id device;
        CHECK(kiln_context_get_cl(context, &handle, &device));
        const size_t slot = 0, bytes = 8;
        float filled[] = {3, 4};
        cl_mem ring[] = {clCreateBuffer(handle, CL_MEM_COPY_HOST_PTR, bytes, filled, NULL)};"""
    after = "CHECK(kiln_event_wait(done)); print_floats(output, 2);"
    assert printed_by(before, block("docs/android.md", "c", "reimport"), after) == "-3 -4 "


def test_the_import_for_mali_compiles():
    """Only Mali's driver has the function, so it cannot be linked."""
    opening = """
        #define CL_TARGET_OPENCL_VERSION 120
        #include <CL/cl_ext.h>
        void import(cl_context handle, cl_mem *ring, int slot, int dma_buf_fd, size_t bytes) {
            cl_int error;"""
    write("app.c", opening + block("docs/android.md", "c", "clImportMemoryARM") + "}")
    shell(f"{COMPILE} -c")
    assert "U clImportMemoryARM" in execute("nm", "app.o").stdout
