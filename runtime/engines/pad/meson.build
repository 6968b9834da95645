runtime_sources += files(
  'engine.c',
  'general.c',
  'rows.c',
  'tiles.c',
)
