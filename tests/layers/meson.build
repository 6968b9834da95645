# Products, convolutions, pools, norms and attention, through the Python package.

layer_draws = files('test_properties.py')
layer_calls = layer_draws + files('test_known_values.py', 'test_plans.py')
layer_pipelines = files('test_fusion.py', 'test_networks.py')

layer_runs = {
  'cpu': {'tests': layer_calls + files('test_commands.py', 'test_refusals.py')},
  'cpu-pipelines': {'tests': layer_pipelines},
}
if full
  foreach profile : ['gpu', 'mali', 'nvidia']
    layer_runs += {
      profile: {'tests': layer_calls, 'profile': profile},
      profile + '-pipelines': {'tests': layer_pipelines, 'profile': profile},
    }
  endforeach
  foreach profile : ['cpu', 'gpu', 'mali', 'nvidia']
    layer_runs += {
      'oclgrind-' + profile: {
        'tests': [layer_draws, '-k', profile == 'nvidia' ? 'f16 and not bf16' : 'f32'],
        'profile': profile,
        'simulated': true,
        'env': simulated + {'KILN_TEST_DRAWS': '3'},
      },
    }
  endforeach
else
  layer_runs += {
    'gpu': {
      'tests': [layer_draws, '-k', 'reference and (even or usual_norm or long_matmul)'],
      'profile': 'gpu',
      'env': {'KILN_TEST_DRAWS': '4'},
    },
  }
endif

layer_paths = [package_env['PYTHONPATH']]
foreach folder : ['library', 'pipelines']
  layer_paths += meson.project_source_root() / 'tests' / folder
endforeach

foreach name, run : layer_runs
  is_simulated = run.get('simulated', false)
  if python_package.length() == 0 or (is_simulated and not oclgrind.found())
    test(name, skip, args: is_simulated ? 'oclgrind is not installed' : package_args, suite: 'layers')
    continue
  endif
  test(
    name,
    is_simulated ? oclgrind : package_python,
    args: [is_simulated ? ['--data-races', package_python.full_path()] : [], package_args, run['tests']],
    suite: 'layers',
    env: package_env + run.get('env', {}) + {
      'PYTHONPATH': ':'.join(layer_paths),
      'KILN_BAKE_FOLDER': meson.current_build_dir() / 'baked',
      'KILN_TEST_PROFILE': run.get('profile', 'cpu'),
    },
    depends: pytest_depends + python_package,
    timeout: 3600,
  )
endforeach
