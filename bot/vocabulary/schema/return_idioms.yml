description: Words in a condition that make an early return deliberate.
type: array
items: { type: string, minLength: 1 }
