# The table of engines. Each has a folder of its name here and in templates/.
# An engine may use those above it.
engines = [
  'map',
  'move',
  'pad',
  'reduce',
  'softmax',
  'index',
  'product',
  'norm',
  'attention',
]

runtime_sources += files('costs.c')

rows = []
answer_sources = [] # For `kiln check`, and not for the library.
foreach engine : engines
  subdir(engine)
  answer_sources += files(engine / 'answers.c')
  rows += 'ROW(@0@)'.format(engine)
endforeach
configure_file(output: 'list.h', configuration: {'KILN_EACH_ENGINE(ROW)': ' '.join(rows)})
