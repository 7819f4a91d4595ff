{ type: object, additionalProperties: { enum: [test, suite, hook] } }
