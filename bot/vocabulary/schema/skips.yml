description: Decorators, calls and exceptions that skip, by qualified name; `*.name` is a method.
type: object
additionalProperties:
  type: object
  additionalProperties: false
  required: [use]
  properties:
    use: { enum: [decorator, call, exception] }
    parameters: { type: string, format: parameters }
    when: { type: string, format: expression }
    reason: { type: string, format: expression }
    needs_reason: { type: boolean }
    effect: { enum: [skip, xfail] }
    mark: { type: boolean }
