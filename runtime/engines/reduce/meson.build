runtime_sources += files(
  'columns.c',
  'engine.c',
  'folded.c',
  'partials.c',
  'short.c',
  'stage.c',
  'tasks.c',
)
