description: Things that have a version, by normalised name.
type: object
additionalProperties:
  type: object
  additionalProperties: false
  properties:
    title: { type: string, description: How our messages name it. }
    scale: { enum: [release, counter, generation, date] }
    words: { type: array, items: { type: string, minLength: 1 }, description: How reasons name it. }
    imports: { type: array, items: { type: string, minLength: 1 }, description: Its top-level modules. }
    joined:
      type: array
      items: { type: string, minLength: 1 }
      description: Words after which the dot is left out, as in sm90.
    packing: { type: string, format: regex, description: Takes a release that is written as one number apart. }
