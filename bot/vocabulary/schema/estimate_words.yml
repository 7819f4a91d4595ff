type: object
propertyNames: { enum: [subject, missing, filler] }
additionalProperties:
  type: string
  format: regex
  # It becomes part of a longer expression, where flags for the whole are an error.
  pattern: '^(?![\s\S]*\(\?[a-zA-Z]+\))'
  description: a regular expression without flags such as `(?i)`
