core_sources += files('compute.c', 'derived.c', 'mips.c', 'resolve.c', 'resource.c', 'storage.c', 'tessellator.c', 'transfer.c', 'view.c')
