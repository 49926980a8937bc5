api_tests = ['clipping', 'coverage', 'depth', 'interpolation', 'merging', 'ordering', 'sameness', 'watertight']
test_support = harness_sources + files('drawing.c')
