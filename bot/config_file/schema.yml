# JSON Schema of .github/skipwarden.yml. The rule ids and the vocabulary's sections are added on loading.
type: object
additionalProperties: false
properties:
  rules:
    type: object
    additionalProperties: false
  fail_on: {enum: [note, warning, error, never]}
  fail_on_unread: {type: boolean}
  version: {type: string, pattern: '^[vV]?[0-9]', description: a version such as 1.4.0}
  version_file: {type: string, minLength: 1}
  names: &texts
    type: array
    items: {type: string, minLength: 1}
  exclude: *texts
  checklist:
    type: array
    maxItems: 20
    items: {type: string, minLength: 1, maxLength: 300}
  vocabulary:
    type: object
    additionalProperties: false
  commands:
    type: object
    additionalProperties: false
    properties:
      ci: {enum: [auto, "on", "off"]}
      # GitHub's limit on the name of a label.
      label: &label {type: string, minLength: 1, maxLength: 50}
      further_labels:
        type: object
        propertyNames: {pattern: '^\w([\w.+-]{0,48}\w)?$', description: 'keyed by single words, such as `extra`'}
        additionalProperties: {type: array, minItems: 1, maxItems: 10, items: *label}
      cooldown_minutes: {type: number, minimum: 0, maximum: 525600}
  ledger:
    type: object
    additionalProperties: false
    properties:
      issue: {type: boolean}
      release_branches: *texts
  trial:
    type: object
    additionalProperties: false
    # Otherwise `weekly: true` alone would do nothing, in silence.
    required: [enabled]
    properties:
      enabled: {type: boolean}
      weekly: {type: boolean}
      batch: {type: integer, minimum: 1, maximum: 50}
      paths: *texts
