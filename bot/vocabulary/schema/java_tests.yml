{ type: object, additionalProperties: { enum: [JUnit 4, JUnit 5, TestNG] } }
