# The commands, run as a user would. The other Python suites share this folder's harness.

pytest_python = skip
pytest_args = ['no python3 has both pytest and NumPy']
foreach name : ['/usr/bin/python3', 'python3']
  candidate = find_program(name, required: false)
  if candidate.found() and run_command(candidate, '-c', 'import numpy, pytest', check: false).returncode() == 0
    pytest_python = candidate
    pytest_args = ['-B', '-m', 'pytest', '-q', '--durations=5', '-p', 'harness', '-p', 'no:cacheprovider']
    break
  endif
endforeach

shim = shared_module(
  'shim',
  'shim.c',
  dependencies: [
    opencl_dep.partial_dependency(compile_args: true, includes: true),
    cc.find_library('dl', required: false),
  ],
)

ops_bundle = bundles[full ? 'default' : 'ops']
pytest_depends = [kiln_exe, kiln_bake_exe, ops_bundle, shim]
pytest_env = {
  'PYTHONPATH': meson.current_source_dir(),
  'KILN_COMMAND': kiln_exe.full_path(),
  'KILN_BAKE_COMMAND': kiln_bake_exe.full_path(),
  'KILN_OPS_BUNDLE': ops_bundle.full_path(),
  'KILN_STRATEGIES': strategies.full_path(),
  'KILN_PREBUILT': prebuilt,
  'KILN_SHIM': shim.full_path(),
  'KILN_TEST_FULL': full ? '1' : '',
}

foreach name, modules : {
  'run': files('test_files.py', 'test_npy.py', 'test_ops.py', 'test_run_options.py', 'test_usage.py', 'test_values.py'),
  'check': files('test_check.py'),
  'check-pipelines': files('test_check_pipelines.py'),
  'devices': files('test_devices.py'),
  'build': files('test_build.py', 'test_bundles.py', 'test_emitted.py', 'test_manifests.py'),
  'own-ops': files('test_mistakes.py', 'test_names.py', 'test_own_ops.py'),
  'tune': files('test_tune.py'),
}
  test(
    name,
    pytest_python,
    args: pytest_args + modules,
    suite: 'cli',
    env: pytest_env,
    depends: pytest_depends + strategies,
    timeout: 900,
  )
endforeach

test(
  'examples',
  pytest_python,
  args: pytest_args + files('test_examples.py'),
  suite: 'cli',
  env: pytest_env + {'KILN_EXAMPLES': meson.project_build_root() / 'examples'},
  depends: [kiln_exe, examples['boxes'], examples['camera'], examples['demo'], examples['labels']],
  timeout: 600,
)
