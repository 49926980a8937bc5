internal_tests = ['queue']
test_support = [files('recorder.c'), implicit_sources, files('../../src/api/translate/fit.c')]
