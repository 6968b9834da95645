# An installed Kiln, found through pkg-config, with the bundle as a file beside the program.
#
#   cmake -B build && cmake --build build && build/largest build/kernels.kiln

cmake_minimum_required(VERSION 3.20)
project(largest C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(KILN REQUIRED IMPORTED_TARGET kiln)
find_program(KILN_COMMAND kiln HINTS ${KILN_PREFIX}/bin REQUIRED)

add_custom_command(
  OUTPUT kernels.kiln
  COMMAND ${KILN_COMMAND} build ${CMAKE_CURRENT_SOURCE_DIR}/kernels.lua -o kernels.kiln
          --depfile kernels.d
  DEPENDS ${KILN_COMMAND} kernels.lua
  DEPFILE kernels.d
  VERBATIM)

add_executable(largest largest.c kernels.kiln)
target_link_libraries(largest PRIVATE PkgConfig::KILN)
