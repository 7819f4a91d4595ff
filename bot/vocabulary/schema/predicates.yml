description: A function, and what its call means.
type: object
additionalProperties: { type: string, format: expression }
