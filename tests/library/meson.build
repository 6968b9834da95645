# The image and selection ops, and users' indexed ops, through the Python package.

modules = files(
  'test_filters.py',
  'test_histogram.py',
  'test_known_values.py',
  'test_nms.py',
  'test_peers.py',
  'test_refusals.py',
  'test_resize.py',
  'test_sampling.py',
  'test_selection.py',
  'test_yuv.py',
)
foreach profile : ['cpu', 'gpu']
  test(
    profile,
    package_python,
    args: package_args + modules,
    suite: 'library',
    env: package_env + {'KILN_BAKE_FOLDER': meson.current_build_dir() / 'baked', 'KILN_TEST_PROFILE': profile},
    depends: pytest_depends + python_package,
    timeout: 1800,
  )
endforeach
