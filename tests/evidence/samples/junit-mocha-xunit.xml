<testsuite name="Mocha Tests" tests="8" failures="0" errors="2" skipped="1" timestamp="Thu, 31 Dec 2026 10:37:47 GMT" time="0.138">
<testcase classname="" name="opens" file="/home/dev/shop/mocha/cart.js" time="0"/>
<testcase classname="cart" name="adds" file="/home/dev/shop/mocha/cart.js" time="0.001"/>
<testcase classname="cart" name="saves" file="/home/dev/shop/mocha/cart.js" time="0"><skipped/></testcase>
<testcase classname="cart" name="ships" file="/home/dev/shop/mocha/cart.js" time="0"><skipped/></testcase>
<testcase classname="cart total" name="rounds 1 (up)" file="/home/dev/shop/mocha/cart.js" time="0.067"/>
<testcase classname="cart total" name="rounds 2 (up)" file="/home/dev/shop/mocha/cart.js" time="0.062"/>
<testcase classname="cart total" name="has tax" file="/home/dev/shop/mocha/cart.js" time="0"><failure>3 is not 2
Error: 3 is not 2
    at Context.&#x3C;anonymous&#x3E; (mocha/cart.js:7:39)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="cart stock" name="&#x22;before all&#x22; hook for &#x22;counts&#x22;" file="/home/dev/shop/mocha/cart.js" time="0"><failure>no database
Error: no database
    at Context.&#x3C;anonymous&#x3E; (mocha/cart.js:10:32)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="till" name="saves" file="/home/dev/shop/mocha/till.js" time="0"/>
</testsuite>
