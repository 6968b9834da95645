# The bundles under test, and the listing of each.

group_sizes = ['1', '32', '384']
oclgrind = find_program('oclgrind', required: false)
if not oclgrind.found()
  warning('oclgrind is not installed, so its test suite is left out')
endif

recipes = {
  'extra': {'manifest': 'extra.lua'},
  'gpu': {'manifest': 'gpu.lua', 'options': ['--profile', 'gpu']},
  'odd': {'manifest': 'strict.lua', 'options': ['--profile', files('odd-profile.lua')]},
  'released-strategies': {'source': '../released/0.1/bundles/strategies.kiln'},
  'released-numbers': {'source': '../released/0.1/bundles/numbers.kiln'},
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
interpreted = oclgrind.found() ? ['strict-cpu', 'strict-gpu', 'format-1-gpu'] : []
if oclgrind.found()
  recipes += {
    'strict-cpu': {'manifest': 'strict.lua', 'options': ['--profile', 'cpu'], 'driver': oclgrind},
    'strict-gpu': {'manifest': 'strict.lua', 'options': ['--profile', 'gpu'], 'driver': oclgrind},
    'format-1-gpu': {'source': '../released/0.1/bundles/strategies.kiln', 'driver': oclgrind},
  }
endif

bundles = {'default': default_bundle}
foreach name, recipe : recipes
  build = [recipe.get('driver', []), 'source' in recipe ? [kiln_exe, 'bake', '--cache', prebuilt] : kiln_build]
  bundles += {
    name: custom_target(
      input: recipe.get('manifest', recipe.get('source', '')),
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
