runtime_sources += files('engine.c')
