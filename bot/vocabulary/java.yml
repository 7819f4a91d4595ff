# The annotations that make a method a test. Any other whose name ends in `Test` does too, for a runner unknown.
java_tests:
  org.junit.Test: JUnit 4
  org.junit.experimental.theories.Theory: JUnit 4
  org.junit.jupiter.api.Test: JUnit 5
  org.junit.jupiter.api.RepeatedTest: JUnit 5
  org.junit.jupiter.api.TestFactory: JUnit 5
  org.junit.jupiter.api.TestTemplate: JUnit 5
  org.junit.jupiter.params.ParameterizedTest: JUnit 5
  org.testng.annotations.Test: TestNG

# Regular expressions for the methods of other classes that may skip the test that calls them.
java_skip_helpers: ['assume[A-Z]\w*', 'skip(?:Test)?(?:If|Unless|On|When)\w*']
