# The image and selection ops, and users' indexed ops, through the Python package.

by_known_values = files('test_known_values.py')
by_messages = files('test_own_mistakes.py', 'test_refusals.py')
by_references = files(
  'test_feature_maps.py',
  'test_filters.py',
  'test_histogram.py',
  'test_lines.py',
  'test_nms.py',
  'test_own_ops.py',
  'test_pipeline_ops.py',
  'test_resample.py',
  'test_resize.py',
  'test_sampling.py',
  'test_selection.py',
  'test_yuv.py',
)
# Any standard error fails a simulated test, and with carets the compiler counts its warnings there.
oclgrind_args = ['--data-races', '--build-options', '-fno-caret-diagnostics']
# What reads at wild indices, or loads more than an element at a time. Oclgrind gives 255 for a true lane of
# the vectorised `any` and `all`, so only its GPU run has those.
bounds = [
  files('test_lines.py', 'test_own_ops.py', 'test_pipeline_ops.py'),
  '-k', '(pipeline_ops or index or empty or interpolated or launch or past or small) and not (numpys and (any or all))',
]

# PoCL takes minutes to compile the kernels that have barriers, so the quick suite only simulates a GPU.
library_runs = {
  'cpu': {'tests': [by_known_values, by_references, by_messages]},
  'oclgrind-cpu': {'tests': bounds, 'simulated': true},
  'oclgrind-gpu': {'tests': [by_known_values, files('test_own_ops.py', 'test_pipeline_ops.py')], 'profile': 'gpu', 'simulated': true},
}
if full
  # ./dev installs OpenCV, Pillow and PyTorch there.
  peers_python = find_program(fetched / 'exporters' / 'bin' / 'python', required: false)
  library_runs += {
    'gpu': {'tests': [by_known_values, by_references], 'profile': 'gpu'},
    'oclgrind-powervr': {
      'tests': [by_known_values, files('test_filters.py', 'test_histogram.py', 'test_nms.py', 'test_pipeline_ops.py', 'test_selection.py')],
      'profile': 'powervr',
      'simulated': true,
      'limits': ['--local-mem-size', '4096'],
    },
    'peers': {'tests': files('test_peers.py'), 'python': peers_python.found() ? peers_python : package_python},
  }
endif
foreach name, run : library_runs
  is_simulated = run.get('simulated', false)
  if python_package.length() == 0 or (is_simulated and not oclgrind.found())
    test(name, skip, args: is_simulated ? 'oclgrind is not installed' : package_args, suite: 'library')
    continue
  endif
  test(
    name,
    is_simulated ? oclgrind : run.get('python', package_python),
    args: [is_simulated ? [oclgrind_args, run.get('limits', []), package_python.full_path()] : [], package_args, run['tests'],
      is_simulated ? ['-m', 'not large'] : []],
    suite: 'library',
    env: package_env + (is_simulated ? simulated : {}) + {
      'KILN_BAKE_FOLDER': bake_folder,
      'KILN_TEST_PROFILE': run.get('profile', 'cpu'),
    },
    depends: pytest_depends + python_package,
    timeout: 1800,
  )
endforeach
