# The ONNX importer. ./dev makes the environments under cache/tools that these tests run in.

onnx_python = skip
onnx_args = ['no python3 has onnx, onnxruntime, safetensors and pytest']
venv_python = fetched / (full ? 'exporters' : 'onnx') / 'bin' / 'python'
foreach name : python_package.length() > 0 ? [venv_python, 'python3'] : []
  candidate = find_program(name, required: false)
  imports = 'import onnx, onnxruntime, safetensors, pytest'
  if candidate.found() and run_command(candidate, '-c', imports, check: false).returncode() == 0
    onnx_python = candidate
    onnx_args = ['-m', 'pytest', '-q', '--durations=5', '-p', 'harness', '-p', 'no:cacheprovider']
    break
  endif
endforeach

onnx_runs = {
  'import': files('test_behaviour.py', 'test_inputs.py', 'test_launches.py', 'test_partition.py', 'test_patterns.py', 'test_refusals.py'),
  'results': files('test_definitions.py', 'test_fourier.py', 'test_precision.py', 'test_sizes.py', 'test_imported_state.py'),
  'quantised': files('test_quantised.py', 'test_fused_ops.py'),
  'dynamic': files('test_branches.py', 'test_data_sizes.py', 'test_loops.py', 'test_noise.py', 'test_recurrent.py'),
  'generation': files('test_generation.py'),
  'random': files('test_random.py'),
}
if full
  onnx_runs += {
    'nodes': files('test_nodes.py'),
    'families': files('test_families.py'),
    'near-misses': files('test_near_misses.py'),
    'large': files('test_large.py'),
    'decoders': files('test_decoders.py'),
    'dynamic-models': files('test_dynamic_models.py'),
    'guides': files('test_guides.py'),
    'phone-compilers': files('test_phone_compilers.py'),
    'real-models': files('test_real_models.py'),
  }
endif
python_path = [package_env['PYTHONPATH'], meson.project_source_root(), meson.project_source_root() / 'tests/drivers', fetched / 'ocr/files', fetched / 'silero/files']
# Folders of packages that come before the environment's own.
first_packages = {'provider-oldest': [fetched / 'oldest-ort/files'], 'applications': [fetched / 'applications/files']}
provider_runs = {
  'provider': files('test_provider.py'),
  'provider-oldest': files('test_provider.py'),
  'applications': files('test_applications.py'),
}
if full and provider.length() > 0
  onnx_runs += provider_runs
elif full
  test('provider', skip, args: 'the headers of ONNX Runtime were not given', suite: 'onnx')
endif
foreach name, modules : onnx_runs
  test(
    name,
    onnx_python,
    args: onnx_args + modules,
    suite: 'onnx',
    env: package_env + {
      'PYTHONPATH': ':'.join(first_packages.get(name, []) + python_path),
      'KILN_PROVIDER': meson.project_build_root() / 'provider/libkiln_onnxruntime.so',
      'HF_HOME': fetched / 'hub',
      'KILN_BAKE_FOLDER': bake_folder,
      'KILN_EXAMPLES': meson.project_build_root() / 'examples',
      'KILN_TEST_PHOTO': fetched / 'photo' / 'files' / 'skimage' / 'data' / 'chelsea.png',
    },
    depends: pytest_depends + python_package + provider + {'real-models': [classify], 'decoders': [generate]}.get(name, []),
    timeout: 3600,
  )
endforeach
