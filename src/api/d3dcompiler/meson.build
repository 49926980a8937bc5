api_sources += files('blob.c', 'compile.c', 'file_includes.c', 'parts.c', 'reflector.c', 'reflector_parts.c')
