runtime_sources += files('cached.c', 'engine.c', 'split.c', 'tiles.c')
