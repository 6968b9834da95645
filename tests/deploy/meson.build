# From a build server to a fleet: baking, merging, driver updates, installing and embedding.

bounded = executable('bounded', 'bounded.c', dependencies: kiln_dep)

foreach name : ['baking', 'cold_start', 'driver_updates', 'install', 'source_builds']
  test(
    name.replace('_', '-'),
    pytest_python,
    args: pytest_args + files('test_@0@.py'.format(name)),
    suite: 'deploy',
    env: pytest_env + {
      'KILN_BOUNDED': bounded.full_path(),
      'KILN_BUILD_FOLDER': meson.project_build_root(),
    },
    depends: pytest_depends + [strategies, bounded, libkiln.get_shared_lib(), libkiln.get_static_lib()],
    timeout: 900,
  )
endforeach
