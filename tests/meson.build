# Each folder lists its test programs, one for each source file: internal_tests link the core, and api_tests libweft.
cmocka = dependency('cmocka')
test_include = include_directories('.')
foreach folder : ['base', 'format', 'ir', 'dxbc', 'hlsl', 'jit', 'access', 'cpu']
  internal_tests = []
  test_support = []
  subdir(folder)
  foreach name : internal_tests
    test(folder + '/' + name, executable(folder + '-' + name, folder / name + '.c', test_support,
                                         include_directories: test_include, dependencies: [core_dependency, cmocka]))
  endforeach
endforeach
