#include <kiln/kiln.hpp>

#include <criterion/criterion.h>
#include <type_traits>

extern "C" {
#include "support/settings.h"
}

namespace
{

template <typename T> constexpr bool is_move_only()
{
    return std::is_nothrow_move_constructible<T>::value && std::is_move_assignable<T>::value &&
           !std::is_copy_constructible<T>::value && !std::is_copy_assignable<T>::value;
}

static_assert(is_move_only<kiln::Bundle>() && is_move_only<kiln::Context>() &&
                  is_move_only<kiln::Queue>() && is_move_only<kiln::Event>() &&
                  is_move_only<kiln::Tensor>() && is_move_only<kiln::Plan>() &&
                  is_move_only<kiln::Mapping<float>>(),
              "a copy would destroy the object twice");

using floats = std::vector<float>;

// The first bundle has the pipelines, and the last the ops.
kiln::Context open_context(bool for_pipelines = false)
{
    const path_list list = setting_bundles();
    const kiln::Bundle bundle = kiln::Bundle::open(list.paths[for_pipelines ? 0 : list.count - 1]);
    kiln_bundle *handle = bundle;
    kiln_context_options options = kiln_context_options_make();
    options.device_name = setting_device();
    options.bundles = &handle;
    options.bundle_count = 1;
    return kiln::Context::create(options);
}

void expect_ownership(const kiln::Context &context)
{
    float values[2] = {1, 2};
    int releases = 0;
    kiln_import memory = kiln_import_make(KILN_IMPORT_HOST, values, sizeof values);
    memory.release = [](void *user) { ++*static_cast<int *>(user); };
    memory.user = &releases;

    kiln::Tensor first = kiln::Tensor::declare(context, kiln::desc(KILN_F32, {2}));
    first.import(memory);
    kiln::Tensor second = std::move(first);
    first = kiln::Tensor(second.release());
    cr_expect(!second && first && releases == 0);
    first = kiln::Tensor();
    cr_expect(releases == 1);
}

} // namespace

Test(wrapper, owns_and_runs)
{
    const kiln::Context context = open_context();
    const kiln::Queue queue = kiln::Queue::create(context);
    const kiln_desc desc = kiln::desc(KILN_F32, {2, 2});
    const kiln::Tensor input = kiln::Tensor::create(context, desc);
    const kiln::Tensor output =
        kiln::Tensor::declare(context, context.infer(kiln_op_make("mul"), {&desc, &desc}));
    output.allocate();
    cr_expect(output.size() == 16 && output.desc().rank == 2);

    input.write(queue, floats{1, 2, 3, 0});
    kiln::Mapping<float>(input, queue)[3] = 4;
    kiln::run(queue, kiln_op_make("mul"), {input, input}, output);
    kiln::Event::record(queue).wait();
    cr_expect(output.read<float>(context.queue()) == (floats{1, 4, 9, 16}));

    const kiln::Plan plan = kiln::Plan::create(context, kiln_op_make("clamp"), {&desc}, desc);
    plan.set_param("max", kiln_int(5));
    plan.run(context.queue(), {output}, output);
    queue.wait(kiln::Event::record(context.queue()));
    queue.finish();
    cr_expect(output.slice(1, 1, 1).read<float>(queue) == (floats{4, 5}));
    cr_expect(output.transpose({1, 0}).read<float>(queue) == (floats{1, 5, 4, 5}));
    cr_expect(output.reshape({-1}).windows(0, 2, 2).read<float>(queue) == (floats{1, 4, 5, 5}));
    cr_expect(output.slice(1, 0, 1).broadcast({2, 2}).read<float>(queue) == (floats{1, 1, 5, 5}));
    cr_expect_throw(output.transpose({0}), kiln::Error);
    cr_expect(output.view(kiln::desc(KILN_F32, {}), 1).read<float>(queue) == floats{4});
    cr_expect(kiln::Mapping<const float>(output, queue, KILN_READ)[2] == 5);

    expect_ownership(context);
}

Test(wrapper, throws_the_status_and_message)
{
    try {
        kiln::Context::open("no-such-bundle.kiln");
        cr_expect_fail("nothing was thrown");
    } catch (const kiln::Error &error) {
        cr_expect(error.status() == KILN_IO_ERROR);
        cr_expect(strstr(error.what(), "no-such-bundle.kiln") != nullptr);
    }
    cr_expect_throw(kiln::Bundle::open_memory("not a bundle", 12), kiln::Error);
    cr_expect_throw(kiln::Tensor().size(), kiln::Error);
}

Test(wrapper, runs_and_traces_a_pipeline)
{
    const kiln::Context context = kiln::Context::open(setting_bundles().paths[0]);
    const kiln_op op = kiln_op_make("extremes");
    const kiln_desc desc = kiln::desc(KILN_F32, {1, 3});
    const std::vector<kiln_desc> results = context.infer_multi(op, {&desc}, 2);
    const kiln::Tensor input = kiln::Tensor::create(context, desc);
    const kiln::Tensor largest = kiln::Tensor::create(context, results[0]);
    const kiln::Tensor least_at = kiln::Tensor::create(context, results[1]);
    input.write(context.queue(), floats{40, 0, 0});
    kiln::run_multi(context.queue(), op, {input}, {largest, least_at});
    cr_expect(largest.read<float>(context.queue()) == floats{50});

    const kiln::Plan plan =
        kiln::Plan::create_multi(context, op, {&desc}, {&results.front(), &results.back()});
    plan.set_param("gain", kiln_int(2));
    plan.run_multi(context.queue(), {input}, {largest, least_at});
    cr_expect(largest.read<float>(context.queue()) == floats{100});
    const kiln::Trace trace = kiln::Trace::run(plan, context.queue(), {input}, {largest, least_at});
    cr_expect(trace.text().find("extremes: 3 launches") != std::string::npos);
}

Test(wrapper, a_runner_takes_inputs_by_name)
{
    const kiln::Runner runner = kiln::Runner::create(open_context(true), "biased");
    const kiln_desc table = kiln::desc(KILN_F32, {1, 3});
    const kiln_desc row = kiln::desc(KILN_F32, {3});
    const floats values{1, 2, 3};
    runner.run({kiln_input_host("/in/x.0", &table, values.data()),
                kiln_input_host("shift", &row, values.data())},
               {}, {{"gain", kiln_real(0.5)}});
    const kiln_output sum = runner.read("sum");
    const float *elements = static_cast<const float *>(sum.elements);
    cr_expect(floats(elements, elements + sum.count) == values);
    cr_expect(runner.inputs().size() == 2 && runner.tensor() && !runner.metadata("absent"));
}
