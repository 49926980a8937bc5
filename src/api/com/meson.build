api_sources += files('guids.c', 'object.c', 'private_data.c')
