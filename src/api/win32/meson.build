api_sources += files('synchronization.c')
