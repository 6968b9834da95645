# Damaged files, failing calls and interrupted builds.

small_bundles = []
foreach name, options : {'small': ['--answers'], 'small-source': ['--answers', '--source-only']}
  small_bundles += custom_target(
    input: 'small.lua',
    output: name + '.kiln',
    command: kiln_build + ['@INPUT@', '-o', '@OUTPUT@'] + options,
  )
endforeach

every_row = custom_target(
  input: 'every-row.lua',
  output: 'every-row.kiln',
  command: kiln_build + ['@INPUT@', '-o', '@OUTPUT@', '--source-only', '--profile', 'gpu'],
)

# The functions of wraps.c. One that is missing here fails the link.
wrap_arguments = []
foreach name : '''
  malloc calloc realloc strdup posix_memalign free
  clBuildProgram clCreateBuffer clCreateCommandQueue clCreateContext clCreateKernel
  clCreateProgramWithBinary clCreateProgramWithSource clEnqueueBarrierWithWaitList
  clEnqueueMapBuffer clEnqueueMarkerWithWaitList clEnqueueNDRangeKernel clEnqueueReadBuffer
  clEnqueueUnmapMemObject clEnqueueWriteBuffer clFinish clFlush clGetDeviceIDs clGetDeviceInfo
  clGetEventProfilingInfo  clGetKernelWorkGroupInfo clGetPlatformIDs clGetPlatformInfo clGetProgramInfo
  clReleaseCommandQueue clReleaseContext clReleaseEvent clReleaseKernel clReleaseMemObject
  clReleaseProgram clRetainCommandQueue clRetainContext clRetainEvent clRetainMemObject
  clSetKernelArg clWaitForEvents
'''.split()
  wrap_arguments += '-Wl,--wrap=' + name
endforeach

fault_tests = executable(
  'fault-tests',
  '../../gen/generate/safetensors.c',
  '../../gen/npy/npy.c',
  '../../gen/support/memory.c',
  'application.c',
  'damage.c',
  'injection.c',
  'mutation.c',
  'readers.c',
  'wraps.c',
  include_directories: gen_include,
  link_args: wrap_arguments,
  dependencies: planning_dep,
)

foreach name, run : {
  'damage': {'filter': 'damage/*'},
  'injection': {'filter': 'injection/!(each_opencl_call_while_baking)'},
  'injection-baking': {'filter': 'injection/each_opencl_call_while_baking', 'full': true},
  'mutation': {'filter': 'mutation/*'},
}
  if run.get('full', false) and not full
    test(name, skip, args: only_in_full, suite: 'faults')
    continue
  endif
  test(
    name,
    no_reports,
    args: [fault_tests, '--jobs=1', '--filter', run['filter']],
    suite: 'faults',
    env: sanitizer_env + {
      'KILN_TEST_BUNDLES': small_bundles[0].full_path(),
      'KILN_TEST_SOURCE_BUNDLE': small_bundles[1].full_path(),
      'KILN_TEST_FIXTURE': format_1_bundle,
      'KILN_TEST_PIPELINES': every_row.full_path(),
      'POCL_CACHE_DIR': pocl_caches / 'faults' / name,
    },
    depends: [small_bundles, every_row],
    timeout: 600,
  )
endforeach

test(
  'builds',
  pytest_python,
  args: pytest_args + files('test_interrupted_builds.py', 'test_shortages.py'),
  suite: 'faults',
  env: pytest_env,
  depends: pytest_depends,
  timeout: 600,
)
