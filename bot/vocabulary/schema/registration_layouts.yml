type: object
additionalProperties:
  type: object
  additionalProperties: false
  required: [collector, runner]
  properties:
    collector: { type: string }
    runner: { type: string }
    labels: { type: string }
    folders: { type: array, items: { type: string } }
    exempt: { type: array, items: { type: string } }
    by_hand: { type: array, items: { type: string } }
    needs_main: { type: boolean }
    pytest_backends: { type: array, items: { type: string } }
    suites_in_workflows: { type: array, items: { type: string } }
    self_registering: { type: object, additionalProperties: { type: string } }
