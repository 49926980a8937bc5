core_sources += files('interpret.c', 'interpret_compile.c', 'jit.c', 'listing.c',
                      'analysis.c', 'schedule.c', 'stride.c', 'machine.c',
                      'lower.c', 'lower_address.c', 'lower_call.c', 'lower_flow.c', 'lower_memory.c',
                      'next_use.c', 'allocate.c', 'edges.c',
                      'x86/encode.c', 'x86/operations.c', 'x86/target.c',
                      'arm64/encode.c', 'arm64/target.c')
