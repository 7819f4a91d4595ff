description: Functions that turn a version into something comparable, by the last part of their name.
type: array
items: { type: string, minLength: 1 }
