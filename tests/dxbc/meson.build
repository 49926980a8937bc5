internal_tests = ['damage', 'reader', 'round_trip', 'writer']
test_support = files('assembly.c', 'samples.c', '../ir/run.c')
