description: Calls that compare a version with their arguments.
type: object
additionalProperties:
  type: object
  additionalProperties: false
  required: [parameters]
  properties:
    quantity: { type: string, minLength: 1 }
    operator: { enum: ["<", "<=", "==", "!=", ">=", ">"], default: ">=" }
    parameters: { type: array, minItems: 1, items: { type: string } }
    only_on: { type: array, items: { type: string } }
    true_off: { type: array, items: { type: string } }
  if: { properties: { parameters: { contains: { const: package } } } }
  else: { required: [quantity] }
