core_sources += files('arrays.c', 'builder.c', 'control.c', 'dead.c', 'evaluate.c', 'expand.c', 'flatten.c', 'fold.c',
                      'forward.c', 'ops.c', 'optimize.c', 'outline.c', 'print.c', 'range.c', 'simplify.c', 'unwrap.c',
                      'validate.c')
