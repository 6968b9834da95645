# Kiln inside an OpenCV program, with the bundle linked in.
#
#   cmake -B build && cmake --build build && build/umat

cmake_minimum_required(VERSION 3.20)
project(umat CXX)

find_package(kiln 0.1 REQUIRED)
find_package(OpenCL REQUIRED)
# Debian's libopencv-core-dev has no CMake package of its own.
find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 opencv5 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)

kiln_add_bundle(kernels MANIFEST kernels.lua EMBED)

add_executable(umat umat.cpp)
target_compile_definitions(umat PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(umat SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
target_link_libraries(umat PRIVATE kernels OpenCL::OpenCL ${OPENCV_CORE})
