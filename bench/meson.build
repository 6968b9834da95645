# `python3 -m bench` loads this library, and builds a bundle when it needs it.
shared_module('plain', 'plain.c', dependencies: opencl_dep, gnu_symbol_visibility: 'default')

# Always stale, because `kiln build` itself knows what has changed.
foreach name : ['bench', 'matrix', 'vision']
  custom_target(
    name + '.kiln',
    input: name + '.lua',
    output: name + '.kiln',
    command: kiln_build + ['@INPUT@', '-o', '@OUTPUT@'],
    console: true,
    build_by_default: false,
    build_always_stale: true,
  )
endforeach
