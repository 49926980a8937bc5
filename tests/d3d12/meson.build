api_tests = ['work']
