# One program holds all tests of the public API. The environment says which bundles and device it
# runs on (support/settings.h), and each Meson suite picks the tests that suit its bundle.

add_languages('cpp', native: false)

test_sources = files(
  'api/contexts.c',
  'api/descriptors.c',
  'api/handles.c',
  'api/interop.c',
  'api/memory.c',
  'api/names.c',
  'api/plans.c',
  'api/queues.c',
  'api/validation.c',
  'api/views.c',
  'api/wrapper.cpp',
  'ops/acl_shapes.c',
  'ops/coverage.c',
  'ops/default_bundle.c',
  'ops/elementwise.c',
  'ops/huge.c',
  'ops/movement.c',
  'ops/mul.c',
  'ops/own_ops.c',
  'ops/properties.c',
  'ops/reduce.c',
  'ops/softmax.c',
  'ops/splitting.c',
  'reference/array.c',
  'reference/built_in_ops.c',
  'reference/formula.c',
  'reference/judge.c',
  'reference/map.c',
  'reference/move.c',
  'reference/number.c',
  'reference/own_ops.c',
  'reference/product.c',
  'reference/reduce.c',
  'reference/reference.c',
  'reference/softmax.c',
  'support/aim.c',
  'support/call.c',
  'support/check.c',
  'support/data.c',
  'support/draw.c',
  'support/draw_arithmetic.c',
  'support/draw_movement.c',
  'support/fixture.c',
  'support/layout.c',
  'support/listing.c',
  'support/placed.c',
  'support/random.c',
  'support/settings.c',
  'support/tensors.c',
)
test_deps = [
  dependency('criterion'),
  dependency('libcjson'),
  dependency('threads'),
  meson.get_compiler('c').find_library('m'),
  opencl_dep,
]

programs = {}
foreach name, runtime : {'kiln-tests': kiln_dep, 'kiln-tests-sanitized': kiln_sanitized_dep}
  programs += {
    name: executable(
      name,
      test_sources,
      c_args: '-ffp-contract=off',
      dependencies: [runtime, test_deps],
      override_options: 'cpp_std=c++11',
    ),
  }
endforeach

static_library(
  'strict-headers',
  'api/headers.c',
  'api/headers.cpp',
  c_args: '-pedantic-errors',
  cpp_args: ['-pedantic-errors', '-DCL_TARGET_OPENCL_VERSION=120'],
  dependencies: [kiln_dep, opencl_dep],
  override_options: ['c_std=c99', 'cpp_std=c++11'],
)

subdir('bundles')

op_tests = 'acl_shapes|default_bundle|elementwise|huge|movement|mul|own_ops|reduce|softmax'
object_tests = 'contexts|descriptors|handles|memory|plans|queues|views'
api_tests = object_tests + '|interop|names|validation|wrapper'
listing_tests = 'coverage|properties|splitting'
both = ['extra', 'default']
driver_leaks = meson.current_source_dir() / 'support/driver-leaks.txt'
sanitizer_env = {
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + driver_leaks,
  'UBSAN_OPTIONS': 'print_stacktrace=1',
  # Intel's driver loads a library in a way that the sanitizer refuses.
  'OCL_ICD_VENDORS': 'pocl.icd',
}

# `only` picks Criterion suites, and `skip` leaves out single tests of them.
runs = [
  {'suite': 'pocl', 'name': 'properties', 'bundles': both, 'only': listing_tests},
  {'suite': 'pocl', 'name': 'ops', 'bundles': both, 'only': op_tests},
  {'suite': 'pocl', 'name': 'api', 'bundles': both, 'only': api_tests},
  {'suite': 'gpu-profile', 'name': 'properties', 'bundles': ['gpu'], 'only': listing_tests},
  {'suite': 'odd-profile', 'name': 'properties', 'bundles': ['odd'], 'only': listing_tests},
  {'suite': 'released', 'name': 'properties', 'bundles': ['released-strategies', 'released-numbers'], 'only': listing_tests},
  {
    'suite': 'sanitize',
    'name': 'api',
    'bundles': both,
    'only': api_tests + '|movement|own_ops|splitting',
    # The sanitizer holds freed memory back on purpose.
    'skip': 'stays_flat_over_many_tensors',
    'command': [programs['kiln-tests-sanitized']],
    'env': sanitizer_env,
  },
  {
    'suite': 'sanitize',
    'name': 'properties',
    'bundles': ['gpu'],
    'only': listing_tests,
    'command': [programs['kiln-tests-sanitized']],
    'env': sanitizer_env + {'KILN_TEST_DRAWS': '20', 'KILN_TEST_ELEMENTS': '20000'},
  },
]
foreach size : group_sizes
  runs += {
    'suite': 'small-groups',
    'name': size,
    'bundles': ['groups-' + size],
    'only': listing_tests,
    'skip': 'elementwise_ops|every_pair_of_special_values|moves|pads_and_borders',
    'env': {'POCL_MAX_WORK_GROUP_SIZE': size, 'KILN_TEST_DRAWS': '40'},
  }
endforeach
foreach name : interpreted
  runs += {
    'suite': 'oclgrind',
    'name': name,
    'bundles': [name],
    'only': 'coverage|properties',
    'skip': 'every_pair_of_special_values|sums_give_the_same_bits_every_time',
    'command': [oclgrind.full_path(), '--data-races', programs['kiln-tests']],
    'env': {'KILN_TEST_DRAWS': '0', 'KILN_TEST_ELEMENTS': '5000'},
  }
endforeach

foreach run : runs
  test_env = environment(run.get('env', {}))
  needed = []
  foreach name : run['bundles']
    test_env.append('KILN_TEST_BUNDLES', bundles[name].full_path(), separator: ':')
    test_env.append('KILN_TEST_LISTING', listings[name].full_path(), separator: ':')
    needed += listings[name]
  endforeach
  # Processes that share PoCL's cache race, so each run has its own and one process at a time.
  test_env.set('POCL_CACHE_DIR', meson.current_build_dir() / 'pocl' / run['suite'] / run['name'])
  filter = '@(@0@)/!(@1@)'.format(run['only'], run.get('skip', 'none'))
  test(
    run['name'],
    find_program('support/no-reports.sh'),
    args: [run.get('command', programs['kiln-tests']), '--jobs=1', '--filter', filter],
    suite: run['suite'],
    env: test_env,
    depends: needed,
    timeout: 900,
  )
endforeach

subdir('cli')
subdir('released')
subdir('planner')
subdir('faults')
subdir('deploy')
