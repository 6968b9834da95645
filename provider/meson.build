# The runtime is linked in and hidden, so the provider is one file, and can lie beside any other Kiln.

provider += shared_module(
  'kiln_onnxruntime',
  'bundles.c',
  'factory.c',
  'nodes.c',
  'part.c',
  'session.c',
  '../gen/support/device_filter.c',
  include_directories: [public_include, include_directories('../gen')],
  c_args: ['-isystem', get_option('onnxruntime_headers')],
  link_with: libkiln.get_static_lib(),
  dependencies: runtime_deps,
  # A driver's threads may still call into it after ONNX Runtime has let it go.
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
  gnu_symbol_visibility: 'hidden',
  install: true,
)
