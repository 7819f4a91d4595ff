description: A value or function that names the platform, and its axis.
type: object
additionalProperties: { type: string }
