# One program holds all tests of the public API. The environment says which bundles and device it
# runs on (support/settings.h), and each run below picks the tests that suit its bundles.
#
# Strategies and ops are tested apart, so that their costs add up: each strategy on an op or two under
# every profile, and each op on a strategy or two. The full suite has the products of the two.

add_languages('cpp', native: false)

full = get_option('full_tests')
assert(get_option('bundle') or not full, 'the full suite needs the default bundle')
skip = find_program('support/skip.sh')
no_reports = find_program('support/no-reports.sh')
only_in_full = 'it is in the full suite'

# Kernels that tests compile as they run are kept with the prebuilt ones, for later runs.
bake_folder = prebuilt / 'baked'
# Processes that share PoCL's cache race, so each run has a folder of its own in this one.
pocl_caches = meson.current_build_dir() / 'pocl'

test_sources = files(
  'api/attributes.c',
  'api/bad_data.c',
  'api/runners.c',
  'api/states.c',
  'api/contexts.c',
  'api/descriptors.c',
  'api/handles.c',
  'api/interop.c',
  'api/memory.c',
  'api/names.c',
  'api/pipelines.c',
  'api/plans.c',
  'api/process.c',
  'api/queues.c',
  'api/shapes.c',
  'api/validation.c',
  'api/views.c',
  'api/wrapper.cpp',
  'engines/tests.c',
  'ops/acl_shapes.c',
  'ops/alignment.c',
  'ops/coverage.c',
  'ops/default_bundle.c',
  'ops/huge.c',
  'ops/own_ops.c',
  'ops/properties.c',
  'ops/splitting.c',
  'reference/array.c',
  'reference/built_in_ops.c',
  'reference/formula.c',
  'reference/judge.c',
  'reference/number.c',
  'reference/own_ops.c',
  'reference/reference.c',
  'support/aim.c',
  'support/call.c',
  'support/check.c',
  'support/data.c',
  'support/draw.c',
  'support/draw_formula.c',
  'support/fixture.c',
  'support/layout.c',
  'support/listing.c',
  'support/placed.c',
  'support/random.c',
  'support/settings.c',
  'support/tensors.c',
)
# tests/library/ and tests/layers/ call the other engines, from Python.
tested_engines = []
foreach engine : engines
  if engine not in ['index', 'product', 'norm', 'attention']
    tested_engines += engine
    subdir('engines' / engine)
  endif
endforeach
configure_file(
  output: 'tested_engines.h',
  configuration: {'KILN_EACH_ENGINE(ROW)': 'ROW(' + ') ROW('.join(tested_engines) + ')'},
)
test_deps = [
  dependency('criterion'),
  dependency('libcjson'),
  dependency('threads'),
  meson.get_compiler('c').find_library('m'),
  opencl_dep,
]

test_code = static_library(
  'tests',
  test_sources,
  c_args: '-ffp-contract=off',
  include_directories: runtime_include,
  dependencies: test_deps,
  override_options: 'cpp_std=c++11',
)
programs = {}
foreach name, runtime : {'kiln-tests': kiln_dep, 'kiln-tests-sanitized': kiln_sanitized_dep}
  programs += {name: executable(name, link_whole: test_code, dependencies: [runtime, test_deps])}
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

# Criterion's suites. Any that is not listed holds examples of ops, and needs the bundle of every op.
api_suites = 'attributes|bad_data|contexts|descriptors|handles|interop|memory|names|pipelines|plans|process|queues|runners|shapes|states|views|wrapper'
signature_suites = 'default_signatures|validation'
any_bundle = 'coverage|properties|splitting'
every_engine = any_bundle + '|*_overruns|repeats|special_values|turned'
default_suites = 'acl_shapes|default_kernels'
example_suites = '!(@0@|@1@|@2@|@3@|huge)'.format(api_suites, signature_suites, every_engine, default_suites)

# Its lower case of I is not i.
locales = []
if find_program('localedef', required: false).found() and import('fs').is_file('/usr/share/i18n/locales/tr_TR')
  locales += custom_target(output: 'turkish', command: ['localedef', '-i', 'tr_TR', '-f', 'UTF-8', './@OUTPUT@'])
endif

driver_leaks = meson.current_source_dir() / 'support/driver-leaks.txt'
sanitizer_env = {
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + driver_leaks,
  'UBSAN_OPTIONS': 'print_stacktrace=1',
  # Intel's driver loads a library in a way that the sanitizer refuses.
  'OCL_ICD_VENDORS': 'pocl.icd',
}
sanitized = {'command': [programs['kiln-tests-sanitized']], 'env': sanitizer_env}
few_draws = {'KILN_TEST_DRAWS': '30'}
usual_draws = full ? {} : few_draws

# Each is SUITE/NAME. `only` picks Criterion's suites, and `but` leaves out single tests of them.
runs = {
  'api/calls': {'bundles': ['pipeline', 'ops'], 'only': api_suites},
  'api/signatures': {'bundles': ['own', 'default-source'], 'only': signature_suites},
  'ops/examples': {'bundles': ['own', 'ops'], 'only': example_suites},
  'ops/properties': {
    'bundles': ['own', 'ops'],
    'only': 'coverage|properties|special_values',
    'env': full ? {} : {'KILN_TEST_ELEMENTS': '40000'},
  },
  'strategies/cpu': {'bundles': ['cpu'], 'only': every_engine, 'env': usual_draws},
  'strategies/gpu': {'bundles': ['gpu'], 'only': every_engine, 'env': usual_draws},
  'strategies/odd': {'bundles': ['odd'], 'only': every_engine, 'env': few_draws},
  'released/kernels': {'bundles': ['released-strategies', 'released-numbers'], 'only': every_engine, 'env': few_draws},
  # The sanitizer holds freed memory back on purpose, and reserves most of the address space.
  'sanitize/api': sanitized + {'bundles': ['pipeline', 'ops'], 'only': api_suites + '|own_ops', 'but': 'stays_flat_*|a_limit_on_memory_*'},
  'sanitize/signatures': sanitized + {'bundles': ['own', 'default-source'], 'only': signature_suites},
  'sanitize/strategies': sanitized + {
    'bundles': ['gpu'],
    'only': any_bundle,
    'env': sanitizer_env + {'KILN_TEST_DRAWS': '10', 'KILN_TEST_ELEMENTS': '20000'},
  },
  'default/examples': {'bundles': ['own', 'default'], 'only': example_suites + '|' + default_suites},
  'default/properties': {'bundles': ['own', 'default'], 'only': every_engine},
  'default/huge': {'bundles': ['default'], 'only': 'huge'},
  'strategies/gpu-more-types': {'bundles': ['gpu-more-types'], 'only': any_bundle + '|special_values'},
}
foreach name : tables
  runs += {'strategies/' + name: {'bundles': [name], 'only': any_bundle, 'env': few_draws}}
endforeach
foreach size : group_limits
  runs += {
    'small-groups/' + size: {
      'bundles': ['groups-' + size],
      'only': any_bundle,
      'env': {'POCL_MAX_WORK_GROUP_SIZE': size} + few_draws,
    },
  }
endforeach
foreach name : ['cpu', 'gpu', 'released']
  runs += {
    'oclgrind/' + name: {
      'bundles': ['oclgrind-' + name],
      'only': 'coverage|properties|*_overruns',
      'command': [oclgrind.found() ? oclgrind.full_path() : '', '--data-races', programs['kiln-tests']],
      'env': {'KILN_TEST_DRAWS': '0', 'KILN_TEST_ELEMENTS': '5000'},
    },
  }
endforeach

foreach path, run : runs
  suite = path.split('/')[0]
  name = path.split('/')[1]
  if run['bundles'][-1] in absent_bundles
    test(name, skip, args: absent_bundles[run['bundles'][-1]], suite: suite)
    continue
  endif
  test_env = environment(run.get('env', {}))
  test_env.set('LOCPATH', meson.current_build_dir())
  needed = locales
  foreach bundle : run['bundles']
    test_env.append('KILN_TEST_BUNDLES', bundles[bundle].full_path(), separator: ':')
    test_env.append('KILN_TEST_LISTING', listings[bundle].full_path(), separator: ':')
    needed += listings[bundle]
  endforeach
  test_env.set('POCL_CACHE_DIR', pocl_caches / path)
  filter = '@(@0@)/!(@1@)'.format(run['only'], run.get('but', 'none'))
  test(
    name,
    no_reports,
    args: [run.get('command', programs['kiln-tests']), '--jobs=1', '--filter', filter],
    suite: suite,
    env: test_env,
    depends: needed,
    timeout: 1800,
  )
endforeach

subdir('cli')
subdir('python')
subdir('onnx')
subdir('pipelines')
subdir('library')
subdir('layers')
subdir('manual')
subdir('released')
subdir('planner')
subdir('faults')
subdir('deploy')
subdir('drivers')
