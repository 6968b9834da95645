# The table of engines. Each has a folder of its name here and in templates/.
# A folder may use those above it.
engine_folders = [
  'map',
  'move',
  'pad',
  'reduce',
  'softmax',
  'index',
  'layer',
  'product',
  'norm',
  'attention',
]

# These hold what several engines share, and are not engines themselves.
shared_folders = ['layer']

runtime_sources += files('costs.c')

engines = []
rows = []
reference_sources = [] # For `kiln check`, and not for the library.
foreach folder : engine_folders
  subdir(folder)
  if folder not in shared_folders
    engines += folder
    reference_sources += files(folder / 'reference.c')
    rows += 'ROW(@0@)'.format(folder)
  endif
endforeach
configure_file(output: 'list.h', configuration: {'KILN_EACH_ENGINE(ROW)': ' '.join(rows)})
