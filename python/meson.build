# The Python package. It uses the limited API, so one build serves Python 3.11 and later.

python_package = []
interpreter = import('python').find_installation(required: get_option('python'))
if not interpreter.found() or not interpreter.language_version().version_compare('>= 3.11')
  assert(not get_option('python').enabled(), 'the Python package needs Python 3.11 or later')
  subdir_done()
endif
python_dep = interpreter.dependency(include_type: 'system', required: get_option('python'))
if python_dep.found()
  python_home = interpreter.get_install_dir(pure: false)
  native_sources = files(
    'native/call.c',
    'native/context.c',
    'native/convert.c',
    'native/dlpack.c',
    'native/module.c',
    'native/op.c',
    'native/plan.c',
    'native/runner.c',
    'native/tensor.c',
  )
  subdir('kiln')
endif
