core_sources += files('interpret.c', 'interpret_compile.c', 'jit.c')
