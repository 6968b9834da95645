# The build folder gets a whole package too, so that PYTHONPATH=build/python finds it.
package = {'install': get_option('wheel'), 'install_dir': python_home / 'kiln', 'install_tag': 'python-runtime'}
copy = ['cp', '@INPUT@', '@OUTPUT@']

extension = package + {
  'name_prefix': '',
  'name_suffix': 'abi3.so',
  'c_args': '-DPy_LIMITED_API=0x030b0000',
  'link_args': '-Wl,--exclude-libs,ALL',
  'gnu_symbol_visibility': 'hidden',
}

python_package = [
  shared_module(
    '_native',
    native_sources,
    include_directories: public_include,
    link_with: libkiln.get_static_lib(),
    dependencies: [python_dep, runtime_deps],
    kwargs: extension,
  ),
  shared_module(
    '_generator',
    '../native/generator.c',
    include_directories: gen_include,
    link_with: libgenerator,
    dependencies: [python_dep, generator_deps],
    kwargs: extension,
  ),
  custom_target(input: kiln_exe, output: 'kiln-generator', command: copy, build_by_default: true, kwargs: package),
]
foreach name, manifest : {'built-ins': '../../cache/default.lua', 'library': 'library.lua'}
  python_package += custom_target(
    input: manifest,
    output: name + '.kiln',
    command: [kiln_exe, 'build', '@INPUT@', '-o', '@OUTPUT@', '--source-only', '--profile', 'gpu'],
    build_by_default: true,
    kwargs: package,
  )
endforeach
foreach name : '''
  __init__.py __main__.py _arrays.py _builder.py _call.py _context.py _description.py _device.py
  _error.py _generator.pyi _host_memory.py _indexing.py _native.pyi _op.py _queue.py _runner.py _spares.py _tensor.py
  _tensor_maker.py _trace.py _types.py py.typed
'''.split()
  python_package += custom_target(input: name, output: name, command: copy, build_by_default: true, kwargs: package)
endforeach
subdir('onnx')
alias_target('python-package', python_package)
