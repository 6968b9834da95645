# The bundles under test, and the listing of each.

# Each engine's tests have a manifest for its strategies and one for its ops.
manifests = {}
foreach kind : ['strategies', 'ops']
  parts = []
  foreach engine : tested_engines
    parts += files('../engines' / engine / kind + '.lua')
  endforeach
  manifests += {kind: custom_target(input: parts, output: kind + '.lua', command: ['cat', '@INPUT@'], capture: true)}
endforeach
strategies = manifests['strategies']
released = '../released/0.1/bundles'
# About half of those kernels: every strategy, on one op or two.
few_strategies = released / '../manifests/strategies.lua'
oclgrind = find_program('oclgrind', required: false)

recipes = {
  'ops': {'manifest': manifests['ops']},
  'own': {'manifest': 'own.lua'},
  'pipeline': {'manifest': 'pipeline.lua', 'includes': files('own.lua')},
  'default-source': {'manifest': '../../cache/default.lua', 'options': ['--source-only', '--profile', 'gpu']},
  'source': {'manifest': strategies, 'options': '--source-only'},
  'cpu': {'manifest': strategies, 'options': ['--profile', 'cpu']},
  # PoCL is slow to compile barriers. Oclgrind has all of these kernels in the quick suite too.
  'gpu': {'manifest': full ? strategies : few_strategies, 'options': ['--profile', 'gpu']},
  'odd': {'manifest': few_strategies, 'options': ['--profile', files('odd-profile.lua')], 'full': true},
  'gpu-more-types': {'manifest': 'more-types.lua', 'options': ['--profile', 'gpu'], 'full': true},
  'released-strategies': {'source': released / 'strategies.kiln'},
  'released-numbers': {'source': released / 'numbers.kiln'},
  'oclgrind-cpu': {'manifest': strategies, 'options': ['--profile', 'cpu'], 'driver': oclgrind},
  'oclgrind-gpu': {'manifest': strategies, 'options': ['--profile', 'gpu'], 'driver': oclgrind},
  'oclgrind-released': {'source': released / 'strategies.kiln', 'driver': oclgrind, 'full': true},
}
tables = ['h100', 'nvidia']
foreach name : tables
  recipes += {name: {'manifest': strategies, 'options': ['--profile', name], 'full': true}}
endforeach
group_limits = ['1', '32', '384']
foreach size : group_limits
  recipes += {
    'groups-' + size: {
      'manifest': 'groups.lua',
      'options': ['--profile', files('wide-groups.lua')],
      'env': {'POCL_MAX_WORK_GROUP_SIZE': size},
      'full': size != '32',
    },
  }
endforeach

bundles = full ? {'default': default_bundle} : {}
absent_bundles = full ? {} : {'default': only_in_full}
foreach name, recipe : recipes
  if recipe.get('full', false) and not full
    absent_bundles += {name: only_in_full}
  elif 'driver' in recipe and not oclgrind.found()
    absent_bundles += {name: 'oclgrind is not installed'}
  else
    build = [recipe.get('driver', []), 'source' in recipe ? [kiln_exe, 'bake', '--cache', prebuilt] : kiln_build]
    bundles += {
      name: custom_target(
        input: recipe.get('manifest', recipe.get('source', '')),
        output: name + '.kiln',
        command: [build, '@INPUT@', '-o', '@OUTPUT@', '--strict', recipe.get('options', [])],
        depend_files: recipe.get('includes', []),
        env: recipe.get('env', {}),
        console: true,
      ),
    }
  endif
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
