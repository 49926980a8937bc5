api_tests = ['events', 'object']
