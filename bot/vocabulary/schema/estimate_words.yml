type: object
propertyNames: { enum: [subject, missing, filler] }
additionalProperties: { type: string, format: regex }
