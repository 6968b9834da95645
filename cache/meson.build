if get_option('bundle')
  default_bundle = custom_target(
    input: 'default.lua',
    output: 'default.kiln',
    command: kiln_build + ['@INPUT@', '-o', '@OUTPUT@'],
    console: true,
    install: true,
    install_dir: get_option('datadir') / 'kiln',
  )
endif

# Users build these themselves, whole or in part.
install_data('image.lua', 'nn.lua', install_dir: get_option('datadir') / 'kiln')
