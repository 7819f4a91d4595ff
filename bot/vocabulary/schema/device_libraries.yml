description: A test file that imports one of these is listed by device, not by operating system.
type: array
items: { type: string, minLength: 1 }
