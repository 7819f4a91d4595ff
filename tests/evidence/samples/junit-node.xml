<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="/home/dev/shop/node/broken.test.js" time="0.355339" classname="test" failure="test failed">
		<failure type="testCodeFailure" message="test failed">
[Error: test failed] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'test failed', exitCode: 1, signal: null }
		</failure>
	</testcase>
	<testsuite name="cart" time="0.097924" disabled="0" errors="0" tests="4" failures="2" skipped="2" hostname="ci">
		<testcase name="adds #1" time="0.000751" classname="test"/>
		<testcase name="saves" time="0.000144" classname="test">
			<skipped type="skipped" message="no disk"/>
		</testcase>
		<testcase name="ships" time="0.000255" classname="test" failure="later">
			<skipped type="todo" message="true"/>
			<failure type="testCodeFailure" message="later">
[Error [ERR_TEST_FAILURE]: later] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: later
      at TestContext.&lt;anonymous> (/home/dev/shop/node/cart.test.js:5:34)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Suite.processPendingSubtests (node:internal/test_runner/test:526:7)
}
			</failure>
		</testcase>
		<testsuite name="total" time="0.091165" disabled="0" errors="0" tests="2" failures="2" skipped="0" hostname="ci">
			<testcase name="has tax" time="0.000218" classname="test" failure="3 is not 2">
				<failure type="testCodeFailure" message="3 is not 2">
Error [ERR_TEST_FAILURE]: 3 is not 2
    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: 3 is not 2
      at TestContext.&lt;anonymous> (/home/dev/shop/node/cart.test.js:7:33)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at node:internal/test_runner/test:1133:71
      at node:internal/per_context/primordials:482:82
      at new Promise (&lt;anonymous>)
      at new SafePromise (node:internal/per_context/primordials:450:29)
      at node:internal/per_context/primordials:482:9
      at Array.map (&lt;anonymous>)
}
				</failure>
			</testcase>
			<testcase name="waits" time="0.090367" classname="test" failure="test timed out after 10ms">
				<failure type="testTimeoutFailure" message="test timed out after 10ms">
[Error [ERR_TEST_FAILURE]: test timed out after 10ms] { code: 'ERR_TEST_FAILURE', failureType: 'testTimeoutFailure', cause: 'test timed out after 10ms' }
				</failure>
			</testcase>
		</testsuite>
	</testsuite>
	<testcase name="stock" time="0.000167" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<testsuite name="opens" time="0.000498" disabled="0" errors="0" tests="1" failures="0" skipped="1" hostname="ci">
		<testcase name="by key" time="0.000217" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
	</testsuite>
	<testcase name="saves" time="0.001121" classname="test"/>
	<!-- tests 9 -->
	<!-- suites 3 -->
	<!-- pass 3 -->
	<!-- fail 2 -->
	<!-- cancelled 1 -->
	<!-- skipped 2 -->
	<!-- todo 1 -->
	<!-- duration_ms 1610.856171 -->
</testsuites>
