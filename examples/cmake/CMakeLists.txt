# An installed Kiln, with the bundle as a file beside the program.
#
#   cmake -B build && cmake --build build && build/largest build/kernels.kiln

cmake_minimum_required(VERSION 3.20)
project(largest C)

find_package(kiln 0.1 REQUIRED)
kiln_add_bundle(kernels MANIFEST kernels.lua)

add_executable(largest largest.c)
target_link_libraries(largest PRIVATE kiln::kiln)
