api_tests = []
