# Other drivers and compilers. drivers.py says how each is started.

test(
  'drivers',
  pytest_python,
  args: pytest_args + files('test_drivers.py', 'test_f16_arithmetic.py'),
  suite: 'drivers',
  env: pytest_env,
  depends: pytest_depends + strategies,
  timeout: 0,
  priority: 1,
)
