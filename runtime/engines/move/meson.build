runtime_sources += files(
  'dynamic.c',
  'engine.c',
  'rows.c',
  'transpose.c',
)
