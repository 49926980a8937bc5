# Each module adds to api_sources. Only what is marked COM_EXPORT, and the GUIDs, can be seen from outside.
api_sources = []
foreach module : ['com', 'implicit', 'dxgi', 'd3d11', 'd3dcompiler'] + (on_windows ? [] : ['win32'])
  subdir(module)
endforeach

sdk_dependency = declare_dependency(include_directories: sdk_include, compile_args: ['-DCOBJMACROS', '-DCONST_VTABLE'])
# A method's parameters are COM's to choose, and many go unused.
libweft = shared_library('weft', api_sources, c_args: '-Wno-unused-parameter',
                         dependencies: [core_dependency, sdk_dependency], soversion: 0,
                         link_args: '-Wl,-Bsymbolic-functions', override_options: 'b_lundef=false', install: true)
weft_dependency = declare_dependency(link_with: libweft, dependencies: [sdk_dependency, system_dependencies],
                                     link_args: '-Wl,--allow-shlib-undefined')
