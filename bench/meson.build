# `python3 -m bench` loads this library, and builds the bundle when it needs it.
shared_module('plain', 'plain.c', dependencies: opencl_dep, gnu_symbol_visibility: 'default')

# Always stale, because `kiln build` itself knows what has changed.
custom_target(
  'bench.kiln',
  input: 'bench.lua',
  output: 'bench.kiln',
  command: kiln_build + ['@INPUT@', '-o', '@OUTPUT@'],
  console: true,
  build_by_default: false,
  build_always_stale: true,
)
