internal_tests = ['agreement', 'limits']
test_support = files('random_kernel.c')
if not meson.is_cross_build()
  internal_tests += 'encoding'
  test_dependencies = [cc.find_library('Zydis')]
endif
