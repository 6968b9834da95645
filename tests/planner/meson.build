# The planners and their arithmetic, with no device and under the sanitizers.

planner_bundles = [bundles['source']]
foreach profile : ['cpu', 'mali', 'nvidia']
  planner_bundles += custom_target(
    input: 'layers.lua',
    output: 'layers-' + profile + '.kiln',
    command: [kiln_build, '@INPUT@', '-o', '@OUTPUT@', '--source-only', '--profile', profile],
  )
endforeach
planner_paths = []
foreach bundle : planner_bundles
  planner_paths += bundle.full_path()
endforeach

planning_dep = declare_dependency(
  sources: files(
    '../reference/array.c',
    '../reference/number.c',
    '../support/random.c',
    '../support/settings.c',
    'planning.c',
  ),
  include_directories: include_directories('..'),
  dependencies: [kiln_sanitized_dep, test_deps],
)

test(
  'planner',
  no_reports,
  args: [
    executable(
      'planner-tests',
      ['arena.c', 'cliffs.c', 'costs.c', 'divisors.c', 'launches.c', 'overlap.c', 'table.c'],
      dependencies: planning_dep,
    ),
    '--jobs=1',
  ],
  suite: 'planner',
  env: sanitizer_env + {'KILN_TEST_BUNDLES': ':'.join(planner_paths), 'KILN_TEST_DRAWS': '600'},
  depends: planner_bundles,
  timeout: 600,
)
