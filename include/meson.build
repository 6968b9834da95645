public_include = include_directories('.')
install_subdir('kiln', install_dir: get_option('includedir'))
