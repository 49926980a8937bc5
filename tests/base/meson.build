internal_tests = ['file', 'system']
