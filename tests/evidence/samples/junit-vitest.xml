<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="10" failures="2" errors="0" time="0.123735932">
    <testsuite name="vitest/broken.test.mjs" timestamp="2026-12-31T10:37:29.521Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="vitest/broken.test.mjs" name="vitest/broken.test.mjs" time="0">
            <failure message="no module" type="Error">
Error: no module
 ❯ vitest/broken.test.mjs:2:7
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="vitest/cart.test.mjs" timestamp="2026-12-31T10:37:29.696Z" hostname="ci" tests="8" failures="1" errors="0" skipped="2" time="0.115760087">
        <testcase classname="vitest/cart.test.mjs" name="cart &gt; adds" time="0.015994344">
        </testcase>
        <testcase classname="vitest/cart.test.mjs" name="cart &gt; saves" time="0">
            <skipped/>
        </testcase>
        <testcase classname="vitest/cart.test.mjs" name="cart &gt; ships" time="0">
            <skipped/>
        </testcase>
        <testcase classname="vitest/cart.test.mjs" name="cart &gt; total &gt; rounds 1 (up)" time="0.00024854">
        </testcase>
        <testcase classname="vitest/cart.test.mjs" name="cart &gt; total &gt; rounds 2 (up)" time="0.000097004">
        </testcase>
        <testcase classname="vitest/cart.test.mjs" name="cart &gt; total &gt; has tax" time="0.096432495">
            <failure message="expected 3 to be 2 // Object.is equality" type="AssertionError">
AssertionError: expected 3 to be 2 // Object.is equality

- Expected
+ Received

- 2
+ 3

 ❯ vitest/cart.test.mjs:8:39
            </failure>
        </testcase>
        <testcase classname="vitest/cart.test.mjs" name="cart &gt; refunds" time="0.000908662">
        </testcase>
        <testcase classname="vitest/cart.test.mjs" name="opens" time="0.000139067">
        </testcase>
    </testsuite>
    <testsuite name="vitest/till.test.mjs" timestamp="2026-12-31T10:37:29.902Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.007975845">
        <testcase classname="vitest/till.test.mjs" name="cart &gt; saves" time="0.000955441">
        </testcase>
    </testsuite>
</testsuites>
