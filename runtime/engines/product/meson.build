runtime_sources += files(
  'engine.c',
  'launch.c',
  'matmul.c',
  'result.c',
  'streams.c',
  'tiles.c',
  'window_plans.c',
  'window_shapes.c',
)
