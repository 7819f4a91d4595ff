description: Words in the path of a test that is for one vendor's hardware.
type: array
items: { type: string, minLength: 1 }
