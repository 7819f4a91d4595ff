description: One of `platform_values`, and exactly how it spells the platforms that we know.
type: object
additionalProperties: { type: array, items: { type: string } }
