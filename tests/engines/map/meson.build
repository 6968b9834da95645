test_sources += files(
  'cases.c',
  'engine.c',
  'mul_cases.c',
  'product.c',
  'reference.c',
  'special_values.c',
  'turned.c',
)
