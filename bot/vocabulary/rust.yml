# Regular expressions for the attributes that make a function a test.
rust_tests: ['(\w+::)*(\w+_)?(test|rstest|test_case|quickcheck|proptest)']

# Regular expressions for the macros that may return from a test, which then counts as passed.
rust_skip_macros: ['skip', '(skip|require)_(?!whitespace|ws|until|while|bytes)\w+']

# The values of `target_os`.
rust_systems:
  [aix, amdhsa, android, cuda, cygwin, dragonfly, emscripten, espidf, freebsd, fuchsia, haiku, helenos, hermit,
   horizon, hurd, illumos, ios, l4re, linux, lynxos178, macos, managarm, motor, netbsd, none, nto, nuttx, openbsd,
   psp, psx, qurt, redox, rtems, solaris, solid_asp3, teeos, trusty, tvos, uefi, unknown, vexos, visionos, vita,
   vxworks, wasi, watchos, windows, xous, zkvm]
