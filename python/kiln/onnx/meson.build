folder = package + {'install_dir': package['install_dir'] / 'onnx'}
foreach name : '''
  __init__.py __main__.py accuracy.py backend.py causality.py command.py context_model.py control.py errors.py
  functions.py generation.py importing.py inputs.py loading.py lua.py manifest.py model.py names.py ordering.py
  partition.py refusal.py skeleton.py state.py survey.py translation.py weights_file.py
'''.split()
  python_package += custom_target(input: name, output: name, command: copy, build_by_default: true, kwargs: folder)
endforeach
subdir('graph')
subdir('ops')
subdir('passes')
