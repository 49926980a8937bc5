internal_tests = ['expand']
test_support = files('run.c')
