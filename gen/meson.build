gen_include = include_directories('.')

# What baking and checking need, which has no Lua.
baking_deps = [kiln_internal_dep, dependency('libcjson', include_type: 'system'), cc.find_library('m')]
libbaking = static_library(
  'baking',
  'bake/baking.c',
  'bake/destination.c',
  'bake/log.c',
  'bake/offline.c',
  'bake/target.c',
  'bundle/blobs.c',
  'bundle/builder.c',
  'bundle/embed.c',
  'bundle/merge.c',
  'bundle/pieces.c',
  'bundle/pipelines.c',
  'bundle/rearrange.c',
  'bundle/write.c',
  'check/check.c',
  'check/draw.c',
  'check/dry_plan.c',
  'check/elements.c',
  'check/general_nodes.c',
  'check/guarded.c',
  'check/models.c',
  'check/nodes.c',
  'check/observer.c',
  'check/pipelines.c',
  'check/probe_draw.c',
  'check/timing.c',
  'check/trial.c',
  'check/trusted.c',
  'cli/arguments.c',
  'cli/bake.c',
  'cli/check.c',
  'cli/check_report.c',
  'cli/guard.c',
  'support/device_filter.c',
  'support/memory.c',
  'support/number.c',
  'support/output.c',
  'support/progress.c',
  'support/stopwatch.c',
  'support/tool.c',
  'support/workers.c',
  reference_sources,
  dependencies: baking_deps,
)

kiln_bake_exe = executable(
  'kiln-bake',
  'cli/bake_main.c',
  link_with: libbaking,
  dependencies: baking_deps,
  install: true,
)

if not get_option('generator')
  subdir_done()
endif

embedded = custom_target(
  output: 'embedded.c',
  depfile: 'embedded.d',
  command: [python, files('generate/embed.py'), '@OUTPUT@', '@DEPFILE@', meson.project_source_root()],
)

# The Lua and its `host`, which the Python package links too.
generator_deps = [
  baking_deps,
  dependency('lua5.4', 'lua-5.4', 'lua', version: ['>= 5.4', '< 5.5'], include_type: 'system'),
]
libgenerator = static_library(
  'generator',
  embedded,
  'cli/values.c',
  'generate/constants.c',
  'generate/default_value.c',
  'generate/engines.c',
  'generate/files.c',
  'generate/records.c',
  'generate/safetensors.c',
  link_with: libbaking,
  dependencies: generator_deps,
)

# The command finds the default bundle from its own place, so an installed tree can be moved.
prefix = get_option('prefix')
data_from_bin = run_command(
  relative_path, prefix / get_option('datadir'), prefix / get_option('bindir'),
  check: true,
).stdout().strip()

kiln_exe = executable(
  'kiln',
  'cli/build.c',
  'cli/devices.c',
  'cli/emit.c',
  'cli/expressions.c',
  'cli/graph.c',
  'cli/inspect.c',
  'cli/main.c',
  'cli/manifest.c',
  'cli/merge.c',
  'cli/mistake.c',
  'cli/run.c',
  'cli/run_files.c',
  'cli/run_operands.c',
  'cli/run_options.c',
  'cli/tune.c',
  'cli/verify.c',
  'generate/generator.c',
  'generate/limits.c',
  'generate/dry_run.c',
  'npy/npy.c',
  'tune/measure.c',
  'tune/pipelines.c',
  'tune/trial.c',
  c_args: '-DKILN_DATA_FROM_BIN="@0@"'.format(data_from_bin),
  link_with: libgenerator,
  dependencies: generator_deps,
  install: true,
)
meson.override_find_program('kiln', kiln_exe)

prebuilt = get_option('prebuilt') != '' ? get_option('prebuilt') : meson.project_build_root() / 'prebuilt'
kiln_build = [kiln_exe, 'build', '--cache', prebuilt]
