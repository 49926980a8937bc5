executable('triangle', 'triangle.c', dependencies: weft_dependency,
           build_by_default: false)
executable('demo', 'demo/main.c', 'demo/scene.c', include_directories: libraries_include, dependencies: weft_dependency,
           build_by_default: false)
