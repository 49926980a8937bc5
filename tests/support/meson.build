# What the tests of the public API share.
support_sources = files()
api_test_dependency = declare_dependency(sources: support_sources, dependencies: weft_dependency)
