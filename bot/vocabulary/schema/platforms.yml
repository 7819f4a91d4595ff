description: The platforms that tests run on.
type: object
additionalProperties:
  type: object
  additionalProperties: false
  properties:
    axis: { type: string }
    title: { type: string, pattern: "^[A-Za-z0-9 +-]{1,40}$" }
    rare: { type: boolean }
    tags: { type: array, items: { type: string } }
    words: { type: array, items: { type: string } }
    libraries: { type: array, items: { type: string } }
