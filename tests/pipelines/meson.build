# Pipelines, through the commands and the Python package.

foreach name, modules : {
  'calls': files('test_calls.py', 'test_mistakes.py', 'test_weights.py'),
  'fusion': files('test_fusion.py'),
  'properties': files('test_properties.py'),
}
  test(
    name,
    package_python,
    args: package_args + modules,
    suite: 'pipelines',
    env: package_env + {'KILN_BAKE_FOLDER': meson.current_build_dir() / 'baked'},
    depends: pytest_depends + python_package,
    timeout: 1800,
  )
endforeach
