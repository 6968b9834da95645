# The planners and their arithmetic, with no device and under the sanitizers.

planner_bundle = bundles['source']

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
    executable('planner-tests', 'arena.c', 'divisors.c', 'launches.c', 'overlap.c', 'table.c', dependencies: planning_dep),
    '--jobs=1',
  ],
  suite: 'planner',
  env: sanitizer_env + {'KILN_TEST_BUNDLES': planner_bundle.full_path(), 'KILN_TEST_DRAWS': '600'},
  depends: planner_bundle,
  timeout: 600,
)
