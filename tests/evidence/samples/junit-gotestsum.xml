<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="14" failures="3" errors="0" time="1.452931">
	<testsuite tests="0" failures="0" time="0.000000" name="" timestamp="2026-12-31T10:44:13Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="example.com/shop/broken" timestamp="2026-12-31T10:44:13Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;example.com/shop/broken [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="10" failures="0" time="0.000000" name="example.com/shop/cart" timestamp="2026-12-31T10:44:13Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/shop/cart" name="TestTotal/with_tax_(20%)" time="0.000000">
			<skipped message="=== RUN   TestTotal/with_tax_(20%)&#xA;    cart_test.go:8: no rates&#xA;--- SKIP: TestTotal/with_tax_(20%) (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.com/shop/cart" name="TestShips/abroad" time="0.000000">
			<skipped message="=== RUN   TestShips/abroad&#xA;    cart_test.go:11: looking&#xA;    cart_test.go:11: no courier&#xA;--- SKIP: TestShips/abroad (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.com/shop/cart" name="TestSaves" time="0.000000">
			<skipped message="=== RUN   TestSaves&#xA;    cart_test.go:18: no disk&#xA;--- SKIP: TestSaves (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.com/shop/cart" name="TestAdds" time="0.000000"></testcase>
		<testcase classname="example.com/shop/cart" name="TestTotal/one_item" time="0.000000"></testcase>
		<testcase classname="example.com/shop/cart" name="TestTotal" time="0.000000"></testcase>
		<testcase classname="example.com/shop/cart" name="TestShips" time="0.000000"></testcase>
		<testcase classname="example.com/shop/cart" name="TestRounds/up" time="0.000000"></testcase>
		<testcase classname="example.com/shop/cart" name="TestRounds/up#01" time="0.000000"></testcase>
		<testcase classname="example.com/shop/cart" name="TestRounds" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="4" failures="2" time="0.009000" name="example.com/shop/till" timestamp="2026-12-31T10:44:13Z">
		<properties>
			<property name="go.version" value="go1.26.3 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/shop/till" name="TestOpens/by_key" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestOpens/by_key&#xA;    till_test.go:7: got 3, want 2&#xA;--- FAIL: TestOpens/by_key (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/shop/till" name="TestOpens" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestOpens&#xA;--- FAIL: TestOpens (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/shop/till" name="TestSaves" time="0.000000"></testcase>
		<testcase classname="example.com/shop/till" name="TestOpens/by_code" time="0.000000"></testcase>
	</testsuite>
</testsuites>