api_tests = ['adapters', 'swap_chain']
test_support = files('chain.c')
test_dependencies = [declare_dependency(include_directories: libraries_include)]

if on_windows
  api_tests += 'window'
  test_support += files('screen_windows.c')
elif not meson.is_cross_build()
  # It gets a screen of its own. A server that resets after its last client turns the next one away.
  window_test = executable('window', 'window.c', 'screen_sdl.c', test_support, include_directories: test_include,
                           dependencies: [weft_dependency, cmocka, dependency('x11'),
                                          dependency('sdl2', include_type: 'system')])
  test('dxgi/window', find_program('xvfb-run'), args: ['-a', '-s', '-noreset -screen 0 640x480x24', window_test],
       env: ['SDL_VIDEODRIVER=x11', 'LSAN_OPTIONS=suppressions=' + meson.current_source_dir() / 'leaks.txt'],
       suite: ['api', 'dxgi'], timeout: 300)
endif
