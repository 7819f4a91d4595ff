description: Helpers that can skip, but are not reported.
type: array
items: { type: string, minLength: 1 }
