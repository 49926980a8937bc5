internal_tests = ['picture']
