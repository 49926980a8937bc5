core_sources += files('compute.c', 'derived.c', 'mips.c', 'resolve.c', 'resource.c', 'storage.c', 'transfer.c', 'view.c')
