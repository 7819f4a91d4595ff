type: object
additionalProperties: { enum: [jest, vitest, mocha, playwright, node-test, javascript] }
