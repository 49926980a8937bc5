if not meson.is_cross_build()
  test('project/layers', python, args: files('layers.py'), suite: 'project')
endif
