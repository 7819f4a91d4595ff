{ type: array, items: { type: string, format: regex } }
