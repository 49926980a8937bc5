internal_tests = ['convert', 'decode']
