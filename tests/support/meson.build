# What the tests of the public API share.
support_sources = files()
harness_sources = files('harness.c') # for a folder's test_support
api_test_dependency = declare_dependency(sources: support_sources, dependencies: weft_dependency)

# cmocka is not packaged for the targets of cross builds.
if meson.is_cross_build()
  cmocka = declare_dependency(sources: 'cross/cmocka.c', include_directories: 'cross')
else
  cmocka = dependency('cmocka')
endif
