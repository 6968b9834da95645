folder = package + {'install_dir': package['install_dir'] / 'onnx/passes'}
foreach name : '''
  __init__.py activations.py attention.py caches.py grouping.py halving.py masks.py matching.py moves.py norms.py
  planes.py positions.py projections.py quantised.py ranges.py rewriting.py selections.py simplifying.py softmaxes.py
  tying.py weights.py
'''.split()
  python_package += custom_target(input: name, output: name, command: copy, build_by_default: true, kwargs: folder)
endforeach
