<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="8" failures="1" errors="0" time="7.83">
  <testsuite name="cart" errors="0" failures="1" skipped="1" timestamp="2026-12-31T10:37:23" time="3.766" tests="7">
    <testcase classname="cart adds" name="cart adds" time="0.02">
    </testcase>
    <testcase classname="cart saves" name="cart saves" time="0">
      <skipped/>
    </testcase>
    <testcase classname="cart ships" name="cart ships" time="0">
    </testcase>
    <testcase classname="cart total rounds 1 (up)" name="cart total rounds 1 (up)" time="0.025">
    </testcase>
    <testcase classname="cart total rounds 2 (up)" name="cart total rounds 2 (up)" time="0">
    </testcase>
    <testcase classname="cart total has tax" name="cart total has tax" time="0.029">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 2
Received: 3
    at Object.toBe (/home/dev/shop/jest/cart.test.js:7:39)
    at Promise.finally.completed (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/dev/shop/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/dev/shop/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/dev/shop/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/dev/shop/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="cart refunds" name="cart refunds" time="0.029">
    </testcase>
    <testcase classname=" opens" name=" opens" time="0">
    </testcase>
  </testsuite>
  <testsuite name="cart" errors="0" failures="0" skipped="0" timestamp="2026-12-31T10:37:27" time="0.514" tests="1">
    <testcase classname="cart saves" name="cart saves" time="0.012">
    </testcase>
  </testsuite>
</testsuites>