description: Environment variables that are set in CI, and only there.
type: array
items: { type: string, minLength: 1 }
