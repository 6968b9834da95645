project(
  'kiln',
  'c',
  version: '0.1.0', # Also in include/kiln/status.h.
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: [
    'c_std=c11',
    'cpp_std=c++11',
    'buildtype=debugoptimized',
    'warning_level=2',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DCL_TARGET_OPENCL_VERSION=120',
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wvla'),
  language: 'c',
)

opencl_dep = dependency('OpenCL', required: not get_option('dlopen_opencl'))
zstd_dep = dependency('libzstd')
# XXH3's values are stable only from 0.8.0.
xxhash_dep = dependency('libxxhash', version: '>= 0.8.0').partial_dependency(compile_args: true, includes: true)
threads_dep = dependency('threads')

python = find_program('python3')
relative_path = [python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))']

subdir('cmake')
subdir('include')
subdir('runtime')
subdir('gen')
provider = []
if get_option('onnxruntime_headers') != ''
  subdir('provider')
endif

if get_option('generator')
  install_man('docs/kiln.1')
  subdir('cache')
  if not meson.is_subproject()
    subdir('python')
  endif
  if not meson.is_subproject() and not get_option('wheel')
    subdir('bench')
    subdir('examples')
    if dependency('criterion', required: get_option('tests')).found()
      subdir('tests')
    endif
  endif
endif
