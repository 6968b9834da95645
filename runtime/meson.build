runtime_sources = files(
  'bake/bake.c',
  'bake/store.c',
  'base/array.c',
  'base/error.c',
  'base/file.c',
  'base/hash.c',
  'base/object.c',
  'base/processor.c',
  'base/text.c',
  'bundle/bundle.c',
  'bundle/catalog.c',
  'bundle/format.c',
  'bundle/pipelines.c',
  'bundle/schema.c',
  'context/buffer.c',
  'context/context.c',
  'context/event.c',
  'context/faults.c',
  'context/host_memory.c',
  'context/kernels.c',
  'context/launches.c',
  'context/queue.c',
  'context/resolve.c',
  'context/loaded_bundle.c',
  'context/usage.c',
  'context/weights.c',
  'driver/describe.c',
  'driver/device.c',
  'driver/identity.c',
  'driver/opencl.c',
  'engines/table.c',
  'op/call.c',
  'op/fields.c',
  'op/options.c',
  'op/params.c',
  'op/shape.c',
  'op/signature.c',
  'pipeline/arithmetic.c',
  'pipeline/bundle_calls.c',
  'pipeline/choose.c',
  'pipeline/describe.c',
  'pipeline/infer.c',
  'pipeline/node.c',
  'pipeline/options.c',
  'pipeline/plan.c',
  'pipeline/segment.c',
  'pipeline/sizes.c',
  'pipeline/views.c',
  'plan/cache.c',
  'plan/plan.c',
  'plan/run.c',
  'plan/shortcuts.c',
  'plan/tensors.c',
  'plan/trace.c',
  'plan/trace_text.c',
  'probe/answers.c',
  'probe/check.c',
  'probe/probe.c',
  'recipe/arena.c',
  'recipe/planner.c',
  'recipe/recipe.c',
  'runner/defaults.c',
  'runner/describe.c',
  'runner/inputs.c',
  'runner/lengths.c',
  'runner/loops.c',
  'runner/memory.c',
  'runner/pieces.c',
  'runner/run.c',
  'runner/runner.c',
  'runner/segments.c',
  'runner/state.c',
  'shape/boxes.c',
  'shape/encode.c',
  'shape/geometry.c',
  'shape/overlap.c',
  'shape/space.c',
  'shape/type.c',
  'shape/view.c',
  'tensor/memory.c',
  'tensor/tensor.c',
  'tensor/transfer.c',
  'tensor/views.c',
)
subdir('engines')

runtime_include = [public_include, include_directories('.')]
# A square root is then an instruction, and needs no libm.
runtime_args = ['-fno-math-errno']
runtime_deps = [zstd_dep, xxhash_dep, threads_dep]
if get_option('dlopen_opencl')
  runtime_args += '-DKILN_DLOPEN_OPENCL'
  runtime_deps += [
    cc.find_library('dl', required: false),
    opencl_dep.partial_dependency(compile_args: true, includes: true),
  ]
else
  runtime_deps += opencl_dep
endif

libkiln = both_libraries(
  'kiln',
  runtime_sources,
  # GCC's inline copies of descriptors on x86 take a fifth of the time to plan a model.
  c_args: runtime_args + cc.get_supported_arguments('-mstringop-strategy=libcall'),
  include_directories: runtime_include,
  dependencies: runtime_deps,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  soversion: '0',
  install: true,
)

kiln_dep = declare_dependency(
  include_directories: public_include,
  link_with: get_option('default_library') == 'static' ? libkiln.get_static_lib() : libkiln.get_shared_lib(),
)
meson.override_dependency('kiln', kiln_dep)
import('pkgconfig').generate(
  libkiln,
  description: 'Prebuilt tensor kernels for OpenCL',
  variables: ['default_bundle=${prefix}/' + get_option('datadir') / 'kiln/default.kiln'],
)

# The tools and some tests use the runtime's own headers too.
kiln_internal_dep = declare_dependency(
  compile_args: runtime_args,
  include_directories: runtime_include,
  link_with: libkiln.get_static_lib(),
  dependencies: runtime_deps,
)

sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=undefined']
kiln_sanitized_dep = declare_dependency(
  compile_args: runtime_args + sanitizers,
  link_args: sanitizers,
  include_directories: runtime_include,
  dependencies: runtime_deps,
  link_with: static_library(
    'kiln-sanitized',
    runtime_sources,
    c_args: runtime_args + sanitizers,
    include_directories: runtime_include,
    dependencies: runtime_deps,
    build_by_default: false,
  ),
)
