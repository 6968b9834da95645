runtime_sources += files('result.c')
