# Each example built here is a C file and a manifest. meson/, cmake/ and opencv/ are projects of their own.

examples = {}
foreach name, libraries : {'demo': ['stb'], 'camera': [], 'boxes': [], 'labels': []}
  deps = [kiln_dep]
  foreach library : libraries
    deps += dependency(library, required: false, disabler: true, include_type: 'system')
  endforeach
  examples += {
    name: [
      executable(name, name + '.c', dependencies: deps),
      custom_target(
        input: name + '.lua',
        output: name + '.kiln',
        command: kiln_build + ['@INPUT@', '-o', '@OUTPUT@'],
        console: true,
      ),
    ],
  }
endforeach

# It takes any decoder's bundle, such as the one that `./dev demo --chat` builds.
generate = executable('generate', 'generate.c', dependencies: kiln_dep)

# Its bundle needs weights from the model hub, so `./dev demo --model` builds that.
stb = dependency('stb', required: false, disabler: true, include_type: 'system')
classify = executable('classify', 'classify.c', dependencies: [kiln_dep, stb])
