runtime_sources += files(
  'blocks.c',
  'engine.c',
  'gemm.c',
  'general.c',
  'matmul.c',
  'registers.c',
  'split_k.c',
  'tiles.c',
  'vector.c',
  'window.c',
  'window_plans.c',
  'window_shapes.c',
)
