internal_tests = ['agreement']
test_support = files('random_kernel.c')
