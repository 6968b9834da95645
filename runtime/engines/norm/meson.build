runtime_sources += files('columns.c', 'engine.c')
