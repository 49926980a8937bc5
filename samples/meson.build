executable('triangle', 'triangle.c', dependencies: weft_dependency)
executable('demo', 'demo/main.c', 'demo/scene.c', include_directories: libraries_include, dependencies: weft_dependency)
