<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="9" failures="2" errors="0" uuid="ec8967d1-be38-4a1f-be01-91bcfb9e8f2b" timestamp="2026-12-31T10:44:15.874+00:00" time="0.084">
    <testsuite name="shop" tests="2" disabled="0" errors="0" failures="0">
        <testcase name="cart::tests::refuses" classname="shop" timestamp="2026-12-31T10:44:15.876+00:00" time="0.008">
        </testcase>
        <testcase name="tests::adds" classname="shop" timestamp="2026-12-31T10:44:15.876+00:00" time="0.028">
        </testcase>
    </testsuite>
    <testsuite name="shop::boom" tests="3" disabled="0" errors="0" failures="1">
        <testcase name="a_first" classname="shop::boom" timestamp="2026-12-31T10:44:15.885+00:00" time="0.010">
        </testcase>
        <testcase name="dies" classname="shop::boom" timestamp="2026-12-31T10:44:15.895+00:00" time="0.013">
            <failure message="process aborted with signal 6 (SIGABRT)" type="test abort">process aborted with signal 6 (SIGABRT)</failure>
            <system-out>
running 1 test
</system-out>
            <system-err></system-err>
        </testcase>
        <testcase name="saves" classname="shop::boom" timestamp="2026-12-31T10:44:15.904+00:00" time="0.022">
        </testcase>
    </testsuite>
    <testsuite name="shop::till" tests="4" disabled="0" errors="0" failures="1">
        <testcase name="fast::counts" classname="shop::till" timestamp="2026-12-31T10:44:15.910+00:00" time="0.015">
        </testcase>
        <testcase name="saves" classname="shop::till" timestamp="2026-12-31T10:44:15.926+00:00" time="0.015">
        </testcase>
        <testcase name="opens" classname="shop::till" timestamp="2026-12-31T10:44:15.925+00:00" time="0.017">
            <failure message="thread &apos;opens&apos; (25462) panicked at tests/till.rs:2:22" type="test failure with exit code 101">thread &apos;opens&apos; (25462) panicked at tests/till.rs:2:22:
assertion `left == right` failed: the drawer is stuck
  left: 3
 right: 2
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test opens ... FAILED

failures:

failures:
    opens

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;opens&apos; (25462) panicked at tests/till.rs:2:22:
assertion `left == right` failed: the drawer is stuck
  left: 3
 right: 2
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="slow::counts" classname="shop::till" timestamp="2026-12-31T10:44:15.942+00:00" time="0.015">
        </testcase>
    </testsuite>
</testsuites>
