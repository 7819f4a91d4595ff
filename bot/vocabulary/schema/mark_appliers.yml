description: Methods that apply the mark that they are given.
type: array
items: { type: string, minLength: 1 }
