run_command(python, files('../scripts/stage_headers.py'), get_option('mingw_headers'), get_option('directx_headers'),
            meson.current_build_dir(), check: true)
sdk_include = include_directories(on_windows ? ['sdk'] : ['sdk', 'win32'], is_system: true)
