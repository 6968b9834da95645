# The files of find_package(kiln).

settings = {'version': meson.project_version()}
foreach name : ['include', 'bin']
  settings += {
    name + '_from_lib': run_command(
      relative_path, get_option('prefix') / get_option(name + 'dir'), get_option('prefix') / get_option('libdir'),
      check: true,
    ).stdout().strip(),
  }
endforeach

foreach name : ['kiln-config.cmake', 'kiln-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: settings,
    format: 'cmake@',
    install_dir: get_option('libdir') / 'cmake/kiln',
  )
endforeach
