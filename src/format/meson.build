core_sources += files('format.c')
