internal_tests = ['builder', 'expand', 'meaning', 'optimize']
test_support = files('run.c')
