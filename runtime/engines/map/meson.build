runtime_sources += files(
  'engine.c',
  'flat.c',
  'general.c',
  'pixels.c',
  'planar.c',
  'rows.c',
  'scale.c',
  'tiles.c',
  'tiling.c',
)
