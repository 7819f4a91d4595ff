<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="shop.CartTest" time="0.372" tests="6" errors="0" skipped="1" failures="1">
  <testcase name="isFree" classname="shop.CartTest$Empty" time="0.043"/>
  <testcase name="rounds{int}[1]" classname="shop.CartTest" time="0.113"/>
  <testcase name="rounds{int}[2]" classname="shop.CartTest" time="0"/>
  <testcase name="totals" classname="shop.CartTest" time="0.058">
    <failure message="expected: &lt;2&gt; but was: &lt;3&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: expected: <2> but was: <3>
	at shop.CartTest.totals(CartTest.java:8)
]]></failure>
  </testcase>
  <testcase name="adds" classname="shop.CartTest" time="0.002"/>
  <testcase name="saves" classname="shop.CartTest" time="0">
    <skipped message="no disk"/>
  </testcase>
</testsuite>