# The Python package. Later suites that use it take these settings too.

package_python = python_package.length() > 0 ? pytest_python : skip
package_args = python_package.length() > 0 ? pytest_args : ['the Python package was not built']
package_env = pytest_env + {'PYTHONPATH': pytest_env['PYTHONPATH'] + ':' + meson.project_build_root() / 'python'}
if not full
  # PoCL would compile each baked kernel a second time at its first launch, in every process.
  package_env += {'POCL_WORK_GROUP_SPECIALIZATION': '0'}
endif
simulated = {'KILN_TEST_ELEMENTS': '5000'}
fetched = meson.project_source_root() / 'cache' / 'tools'

foreach name, modules : {
  'package': files('test_ops.py', 'test_tensors.py'),
  'phones': files('test_phones.py'),
  'wheel': files('test_wheel.py'),
}
  test(
    name,
    package_python,
    args: package_args + modules,
    suite: 'python',
    env: package_env,
    depends: pytest_depends + python_package,
    timeout: 900,
  )
endforeach
