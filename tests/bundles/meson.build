# The bundles under test, and the listing of each.

group_sizes = ['1', '32', '384']
oclgrind = find_program('oclgrind', required: false)
oclgrind_profiles = oclgrind.found() ? ['cpu', 'gpu'] : []
if not oclgrind.found()
  warning('oclgrind is not installed, so its test suite is left out')
endif

recipes = {
  'extra': {'manifest': 'extra.lua'},
  'gpu': {'manifest': 'gpu.lua', 'options': ['--profile', 'gpu']},
}
foreach size : group_sizes
  recipes += {
    'groups-' + size: {
      'manifest': 'groups.lua',
      'options': ['--profile', 'gpu'],
      'env': {'POCL_MAX_WORK_GROUP_SIZE': size},
    },
  }
endforeach
foreach profile : oclgrind_profiles
  recipes += {
    'strict-' + profile: {
      'manifest': 'strict.lua',
      'options': ['--profile', profile],
      'driver': oclgrind,
    },
  }
endforeach

bundles = {'default': default_bundle}
foreach name, recipe : recipes
  build = [recipe.get('driver', []), kiln_build]
  bundles += {
    name: custom_target(
      input: recipe['manifest'],
      output: name + '.kiln',
      command: [build, '@INPUT@', '-o', '@OUTPUT@', recipe.get('options', [])],
      env: recipe.get('env', {}),
      console: true,
    ),
  }
endforeach

listings = {}
foreach name, bundle : bundles
  listings += {
    name: custom_target(
      input: bundle,
      output: name + '.json',
      command: [kiln_exe, 'inspect', '@INPUT@', '--json'],
      capture: true,
    ),
  }
endforeach
