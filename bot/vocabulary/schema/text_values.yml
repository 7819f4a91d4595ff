description: Values that are None or a string which is not valid Python, and so no condition for a pytest mark.
type: array
items: { type: string, minLength: 1 }
