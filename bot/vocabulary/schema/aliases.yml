description: Another name of a module, and the name that the vocabulary uses for it.
type: object
additionalProperties: { type: string }
