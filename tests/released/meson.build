# What earlier releases left with their users. README.md lists it.

format_1_bundle = meson.current_source_dir() / '0.1/bundles/strategies.kiln'

static_library('released-jobs', 'jobs.c', include_directories: runtime_include)

foreach release, arguments : {
  '0.1': [bundles['released-strategies'], bundles['released-numbers']],
  '9f99ca0': [files('9f99ca0/bundles/cpu.kiln'), bake_folder],
}
  foreach age, headers : {'old': include_directories(release / 'include'), 'new': public_include}
    name = 'program-@0@-@1@-headers'.format(release, age)
    program = executable(
      name.underscorify(),
      release / 'program.c',
      include_directories: headers,
      link_with: libkiln.get_shared_lib(),
      dependencies: opencl_dep,
    )
    test(name, program, args: arguments, suite: 'released', env: {'POCL_CACHE_DIR': pocl_caches / name}, timeout: 300)
  endforeach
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

foreach name, command : {
  'python': [package_python, package_args, files('test_pipelines.py', '9f99ca0/test_python.py')],
  'onnx': [onnx_python, onnx_args, files('9f99ca0/test_onnx.py')],
}
  test(
    name,
    command[0],
    args: [command[1], command[2]],
    suite: 'released',
    env: package_env + {'KILN_BAKE_FOLDER': bake_folder, 'ORT_DISABLE_TELEMETRY': '1'},
    depends: pytest_depends + python_package,
    timeout: 900,
  )
endforeach
