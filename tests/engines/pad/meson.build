test_sources += files(
  'cases.c',
  'engine.c',
  'overruns.c',
  'reference.c',
)
