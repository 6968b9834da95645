runtime_sources += files(
  'engine.c',
  'strategies.c',
)
