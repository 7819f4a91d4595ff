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
    follows:
      description: Its oldest value is the one at the tag of a minimum release.
      type: object
      additionalProperties: false
      required: [minimum, tag]
      properties:
        minimum: { type: string, minLength: 1, description: The dependency whose minimum names the release. }
        tag: { type: string, pattern: '\{version\}', description: "That release's tag, with {version} in it." }
        project: { type: string, minLength: 1, description: The only project that has these tags. }
        files:
          type: array
          minItems: 1
          maxItems: 10
          items: { type: string, minLength: 1 }
          description: Where the value may be written. With none, it is the date of the tag's commit.
        pattern: { type: string, minLength: 1, format: regex, description: Its group is the value in such a file. }
      dependentRequired: { files: [pattern], pattern: [files] }
  if: { required: [scale], properties: { scale: { const: date } } }
  else: { properties: { follows: { required: [files] } } }
