description: Names and calls whose value is a version, each with its quantity.
type: object
additionalProperties: { type: string, minLength: 1 }
