folder = package + {'install_dir': package['install_dir'] / 'onnx/graph'}
foreach name : '''
  __init__.py branches.py caches.py data_sizes.py elementwise.py folding.py generator.py indexing.py large_arrays.py
  layers.py loops.py quantised.py reductions.py selections.py size_steps.py sizes.py types.py values.py views.py
'''.split()
  python_package += custom_target(input: name, output: name, command: copy, build_by_default: true, kwargs: folder)
endforeach
