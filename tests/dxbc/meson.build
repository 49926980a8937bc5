internal_tests = []
