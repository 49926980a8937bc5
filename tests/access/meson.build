internal_tests = ['memory', 'model', 'sampling', 'tessellator', 'transfer']
test_support = files('rig.c')
