core_sources += files('bptc.c', 'convert.c', 'decode.c', 'format.c')
