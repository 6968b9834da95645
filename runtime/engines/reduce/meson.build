runtime_sources += files(
  'columns.c',
  'engine.c',
  'folded.c',
  'partials.c',
  'pass.c',
  'short.c',
  'tasks.c',
)
