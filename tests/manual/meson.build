# The code in the manual. The blocks that need an installed Kiln or ONNX are in those suites.

test(
  'code',
  package_python,
  args: package_args + files('test_c.py', 'test_commands.py', 'test_manifests.py'),
  suite: 'manual',
  env: package_env + {
    'PYTHONPATH': package_env['PYTHONPATH'] + ':' + meson.project_source_root() / 'tests' / 'pipelines',
    'KILN_BAKE_FOLDER': bake_folder,
    'KILN_BUILD_FOLDER': meson.project_build_root(),
    'PKG_CONFIG_PATH': meson.project_build_root() / 'meson-uninstalled',
  },
  depends: pytest_depends + python_package + libkiln.get_shared_lib(),
  timeout: 900,
)
