api_sources += files('clear.c', 'elements.c', 'fit.c', 'formats.c', 'states.c', 'streams.c')
