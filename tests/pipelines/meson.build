# Pipelines, through the commands and the Python package.

foreach name, modules : {
  'calls': files('test_calls.py', 'test_mistakes.py', 'test_weights.py'),
  'checks': files('test_bad_data.py', 'test_answers.py', 'test_runner.py', 'test_segments.py', 'test_size_functions.py', 'test_state.py'),
  'fusion': files('test_fusion.py', 'test_views.py'),
  'properties': files('test_properties.py'),
}
  test(
    name,
    package_python,
    args: package_args + modules,
    suite: 'pipelines',
    env: package_env + {'KILN_BAKE_FOLDER': bake_folder},
    depends: pytest_depends + python_package,
    timeout: 1800,
  )
endforeach

# It asks the generator as the importer does, and so needs the importer's Python.
test(
  'shape-rules',
  onnx_python,
  args: onnx_args + files('test_shape_rules.py'),
  suite: 'pipelines',
  env: package_env,
  depends: pytest_depends + python_package,
  timeout: 900,
)

# Only a simulator notices an index that is written, and read back, past the arena's end.
if python_package.length() > 0 and oclgrind.found()
  test(
    'oclgrind',
    oclgrind,
    args: [package_python.full_path(), package_args, files('test_calls.py'), '-k', 'partial_indices'],
    suite: 'pipelines',
    env: package_env + simulated + {'KILN_BAKE_FOLDER': bake_folder},
    depends: pytest_depends + python_package,
    timeout: 600,
  )
else
  test('oclgrind', skip, args: oclgrind.found() ? package_args : 'oclgrind is not installed', suite: 'pipelines')
endif
