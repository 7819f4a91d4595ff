<testsuites id="" name="" tests="9" failures="1" skipped="3" errors="0" time="10.471354000000002">
<testsuite name="cart.spec.js" timestamp="2026-12-31T10:37:56.986Z" hostname="desk" tests="7" failures="1" skipped="2" time="0.152" errors="0">
<testcase name="cart › adds" classname="cart.spec.js" time="0.002">
</testcase>
<testcase name="cart › saves" classname="cart.spec.js">
<properties>
<property name="skip" value="">
</property>
</properties>
<skipped>
</skipped>
</testcase>
<testcase name="cart › ships" classname="cart.spec.js">
<properties>
<property name="fixme" value="">
</property>
</properties>
<skipped>
</skipped>
</testcase>
<testcase name="cart › has tax" classname="cart.spec.js" time="0.043">
<system-out>
<![CDATA[
[[ATTACHMENT|../js/test-results/cart-cart-has-tax-desk/error-context.md]]

[[ATTACHMENT|../js/test-results/cart-cart-has-tax-desk-retry1/error-context.md]]
]]>
</system-out>
<failure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe">
<![CDATA[  [desk] › cart.spec.js:6:3 › cart › has tax ───────────────────────────────────────────────────────

    Error: expect(received).toBe(expected) // Object.is equality

    Expected: 2
    Received: 3

      4 |   test.skip("saves", () => {});
      5 |   test.fixme("ships", () => {});
    > 6 |   test("has tax", () => { expect(3).toBe(2); });
        |                                     ^
      7 |   test.fail("refunds", () => { throw new Error("no"); });
      8 |   test("wobbles", { tag: "@slow" }, ({}, info) => { expect(info.retry).toBe(1); });
      9 | });
        at /home/dev/shop/pw/cart.spec.js:6:37

    Error Context: ../test-results/cart-cart-has-tax-desk/error-context.md

    Retry #1 ───────────────────────────────────────────────────────────────────────────────────────

    Error: expect(received).toBe(expected) // Object.is equality

    Expected: 2
    Received: 3

      4 |   test.skip("saves", () => {});
      5 |   test.fixme("ships", () => {});
    > 6 |   test("has tax", () => { expect(3).toBe(2); });
        |                                     ^
      7 |   test.fail("refunds", () => { throw new Error("no"); });
      8 |   test("wobbles", { tag: "@slow" }, ({}, info) => { expect(info.retry).toBe(1); });
      9 | });
        at /home/dev/shop/pw/cart.spec.js:6:37

    Error Context: ../test-results/cart-cart-has-tax-desk-retry1/error-context.md
]]>
</failure>
</testcase>
<testcase name="cart › refunds" classname="cart.spec.js" time="0.022">
<properties>
<property name="fail" value="">
</property>
</properties>
<system-out>
<![CDATA[
[[ATTACHMENT|../js/test-results/cart-cart-refunds-desk/error-context.md]]
]]>
</system-out>
</testcase>
<testcase name="cart › wobbles" classname="cart.spec.js" time="0.051">
<system-out>
<![CDATA[
[[ATTACHMENT|../js/test-results/cart-cart-wobbles-desk/error-context.md]]
]]>
</system-out>
</testcase>
<testcase name="opens" classname="cart.spec.js" time="0.034">
</testcase>
</testsuite>
<testsuite name="till.spec.js" timestamp="2026-12-31T10:37:56.986Z" hostname="desk" tests="1" failures="0" skipped="0" time="0.007" errors="0">
<testcase name="cart › saves" classname="till.spec.js" time="0.007">
</testcase>
</testsuite>
<testsuite name="cart.spec.js" timestamp="2026-12-31T10:37:56.986Z" hostname="phone" tests="1" failures="0" skipped="1" time="0.009" errors="0">
<testcase name="opens" classname="cart.spec.js">
<properties>
<property name="skip" value="no drawer">
</property>
</properties>
<skipped>
</skipped>
</testcase>
</testsuite>
</testsuites>