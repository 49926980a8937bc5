api_tests = ['creation', 'binding', 'transfer', 'deferred', 'query', 'drawing', 'ordering']
test_support = harness_sources
