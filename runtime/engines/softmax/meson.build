runtime_sources += files(
  'engine.c',
  'short.c',
  'strategies.c',
  'strided.c',
  'thread_group.c',
)
