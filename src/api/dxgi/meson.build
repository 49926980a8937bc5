api_sources += files('adapter.c', 'device.c', 'factory.c', 'fullscreen.c', 'output.c', 'present.c', 'resource.c',
                     'swap_chain.c')
