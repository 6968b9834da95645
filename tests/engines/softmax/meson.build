test_sources += files(
  'cases.c',
  'engine.c',
  'reference.c',
)
