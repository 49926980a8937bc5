api_sources += files('blob.c', 'compile.c', 'file_includes.c')
