api_tests = ['clipping', 'coverage', 'depth', 'interpolation', 'merging', 'ordering', 'passes', 'sameness', 'watertight']
test_support = harness_sources + files('drawing.c')
