folder = package + {'install_dir': package['install_dir'] / 'onnx/ops'}
foreach name : '''
  __init__.py activations.py arithmetic.py boxes.py constants.py convolutions.py decoders.py fourier.py fused.py
  indexing.py noise.py norms.py pools.py products.py quantised.py recurrent.py reductions.py resampling.py resize.py
  scatters.py shapes.py slices.py table.py unfolding.py unique.py window.py
'''.split()
  python_package += custom_target(input: name, output: name, command: copy, build_by_default: true, kwargs: folder)
endforeach
