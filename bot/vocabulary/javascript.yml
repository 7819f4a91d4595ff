# The runner behind each package. `javascript` is any other that writes `test.skip` and `test.only`.
js_runners:
  vitest: vitest
  vite-plus/test: vitest
  jest: jest
  "@jest/globals": jest
  react-scripts: jest
  mocha: mocha
  ts-mocha: mocha
  "@playwright/test": playwright
  playwright/test: playwright
  node:test: node-test
  ava: javascript
  bun:test: javascript
  jasmine: javascript
  karma: javascript
  tap: javascript
  tape: javascript
  uvu: javascript

# What each function declares. With `x` before its name it skips, and with `f` it focuses.
js_test_functions:
  { it: test, test: test, specify: test, describe: suite, suite: suite, context: suite, before: hook,
    beforeAll: hook, beforeEach: hook, suiteSetup: hook }

# Regular expressions for the functions of other files that declare a test and may skip it.
js_skip_helpers:
  - '(?:it|test|describe|suite)(?:If|Unless|When|Skip|Only|_if|_skip)\w*'
  - '(?:skip|maybe|conditional)\w*(?:It|Test|Describe)(?:If)?'

# The values of `process.platform`, with that of Node.js built for WebAssembly and of bundlers.
js_systems:
  [aix, android, browser, cygwin, darwin, freebsd, haiku, ios, linux, netbsd, openbsd, openharmony, os390, os400,
   sunos, wasi, win32]
