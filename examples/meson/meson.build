# Kiln as a subproject, with the bundle linked in, so that the program needs no other file.
#
#   meson setup build && meson compile -C build && build/squares

project('squares', 'c', meson_version: '>= 0.61')

kiln_dep = dependency('kiln', default_options: ['bundle=false', 'default_library=static'])

# An output named kernels.c comes with kernels.h, which declares kernels_kiln and kernels_kiln_size.
kernels = custom_target(
  input: 'kernels.lua',
  output: ['kernels.c', 'kernels.h'],
  depfile: 'kernels.d',
  command: [find_program('kiln'), 'build', '@INPUT@', '-o', '@OUTPUT0@', '--depfile', '@DEPFILE@'],
)

executable('squares', 'squares.c', kernels, dependencies: kiln_dep)
