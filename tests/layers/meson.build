# Products, convolutions, pools, norms and attention, through the Python package.

layer_draws = files('test_properties.py')
layer_calls = layer_draws + files('test_known_values.py', 'test_plans.py', 'test_types.py')
layer_pipelines = files('test_fusion.py', 'test_guards.py', 'test_networks.py', 'test_wide_results.py')
layer_quantised = files('test_bytes.py', 'test_nbits.py')
layer_decoding = files('test_cached_attention.py', 'test_matvec.py', 'test_tokens.py')

# PoCL takes up to ten seconds over a kernel with barriers, so Oclgrind runs the most of a GPU's.
few_layer_draws = {'KILN_TEST_DRAWS': '3'}
# bf16 differs from f16 only in its conversions, so the even kinds stand for the rest.
layer_runs = {
  'cpu': {'tests': [layer_calls, files('test_commands.py', 'test_profiles.py', 'test_refusals.py'), '-k', 'not bf16 or even or known_values']},
  'cpu-pipelines': {'tests': [layer_pipelines, files('test_nvidia_builds.py')]},
  'cpu-quantised': {'tests': [layer_quantised, files('test_processors.py')], 'env': {'KILN_TEST_DRAWS': full ? '16' : '8'}},
  'cpu-decoding': {'tests': layer_decoding, 'env': {'KILN_TEST_DRAWS': full ? '24' : '6'}},
  'oclgrind-matrix': {
    'tests': files('test_matrix_strategies.py'),
    'simulated': true,
    'env': simulated + {'KILN_TEST_DRAWS': full ? '3' : '1'},
  },
}
foreach profile, chosen : {
  'cpu': full ? 'f32' : '',
  'gpu': full ? 'f32' : 'f32 and (even or usual_norm or bool-nan)',
  'mali': full ? 'f32' : '',
  'nvidia': full ? 'f16 and not bf16' : '',
}
  if chosen != ''
    layer_runs += {
      'oclgrind-' + profile: {
        'tests': [layer_draws, files('test_guards.py', 'test_types.py'), '-k', 'own_type or (reference or guard_gives) and ' + chosen],
        'profile': profile,
        'simulated': true,
        'env': simulated + few_layer_draws,
      },
    }
  endif
endforeach
foreach profile : full ? ['gpu', 'mali', 'nvidia'] : []
  layer_runs += {
    'oclgrind-quantised-' + profile: {
      'tests': [layer_quantised, '-k', 'even_conv-u8-i8-2 or odd_matmul-i8-u8 or depthwise_conv-u8-u8 or dynamic or f16-4-16 or f32-4-32'],
      'profile': profile,
      'simulated': true,
      'env': simulated + {'KILN_TEST_DRAWS': '6'},
    },
  }
endforeach
foreach profile : full ? ['gpu', 'mali'] : ['gpu']
  layer_runs += {
    'oclgrind-decoding-' + profile: {
      'tests': [layer_decoding, '-k', full and profile == 'gpu' ? 'not mistake' : 'f32-6-2 or f32-160 or 0.7-9 or no_key'],
      'profile': profile,
      'simulated': true,
      'env': simulated + {'KILN_TEST_DRAWS': full ? '4' : '2'},
    },
  }
endforeach
if full
  layer_runs += {
    'gpu': {
      'tests': [layer_draws, files('test_fusion.py'), '-k', 'even_matmul-f32 or even_conv-f32 or layer-0-f32 or split-0-f32'],
      'profile': 'gpu',
      'env': few_layer_draws,
    },
    'mali': {'tests': [layer_calls, '-k', 'reach or f32 and (even or odd)'], 'profile': 'mali', 'env': {'KILN_TEST_DRAWS': '24'}},
    'panfrost': {'tests': [layer_quantised, layer_decoding, '-k', 'not mistake and not bf16'], 'profile': 'panfrost', 'env': few_layer_draws},
    'nvidia': {'tests': [layer_draws, '-k', 'even_matmul-f16 or wide_matmul-f16'], 'profile': 'nvidia', 'env': few_layer_draws},
  }
endif

layer_paths = [package_env['PYTHONPATH']]
foreach folder : ['library', 'pipelines']
  layer_paths += meson.project_source_root() / 'tests' / folder
endforeach

# An H100's local memory, since the tiles that do not fit would be left out.
layer_oclgrind_args = ['--data-races', '--local-mem-size', '232448']

foreach name, run : layer_runs
  is_simulated = run.get('simulated', false)
  if python_package.length() == 0 or (is_simulated and not oclgrind.found())
    test(name, skip, args: is_simulated ? 'oclgrind is not installed' : package_args, suite: 'layers')
    continue
  endif
  test(
    name,
    is_simulated ? oclgrind : package_python,
    args: [is_simulated ? [layer_oclgrind_args, package_python.full_path()] : [], package_args, run['tests']],
    suite: 'layers',
    env: package_env + run.get('env', {}) + {
      'PYTHONPATH': ':'.join(layer_paths),
      'KILN_BAKE_FOLDER': bake_folder,
      'KILN_TEST_PROFILE': run.get('profile', 'cpu'),
    },
    depends: pytest_depends + python_package,
    timeout: 3600,
  )
endforeach
