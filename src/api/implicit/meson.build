implicit_sources = files('draw.c', 'objects.c', 'pipeline.c', 'query.c', 'queue.c', 'transfer.c')
api_sources += implicit_sources
