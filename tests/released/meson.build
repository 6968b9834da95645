# What earlier releases left with their users. README.md lists it.

format_1_bundle = meson.current_source_dir() / '0.1/bundles/strategies.kiln'

static_library('released-jobs', 'jobs.c', include_directories: runtime_include)

foreach name, headers : {'old-headers': include_directories('0.1/include'), 'new-headers': public_include}
  test(
    'program-' + name,
    executable(
      'program-' + name,
      '0.1/program.c',
      include_directories: headers,
      link_with: libkiln.get_shared_lib(),
      dependencies: opencl_dep,
    ),
    args: [bundles['released-strategies'], bundles['released-numbers']],
    suite: 'released',
  )
endforeach

test(
  'interfaces',
  pytest_python,
  args: pytest_args + files('test_bundles.py', 'test_interfaces.py'),
  suite: 'released',
  env: pytest_env + {
    'KILN_LIBRARY': libkiln.get_shared_lib().full_path(),
    'KILN_BAKED': bundles['released-strategies'].full_path(),
  },
  depends: pytest_depends + [libkiln.get_shared_lib(), bundles['released-strategies']],
  timeout: 900,
)
