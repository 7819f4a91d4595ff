description: A value, and what it means when it is true.
type: object
additionalProperties: { type: string, format: expression }
