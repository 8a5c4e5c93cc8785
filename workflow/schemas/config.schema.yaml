$schema: https://json-schema.org/draft/2020-12/schema
description: What is validated, against what, to how many digits.
type: object
additionalProperties: false
properties:
  format: {const: 1}
  builtin: {type: boolean, description: Include the datasets under reference/.}
  datasets:
    type: [object, "null"]
    additionalProperties:
      type: object
      additionalProperties: false
      properties: &study
        path: &text {type: string}
        formula: *text
        subset: *text
        # Loading adds a key like these two for every role in study/column_roles.py.
        count: *text
        stratum_count: *text
        case: *text
        reference: {type: object, additionalProperties: *text}
        missing: &texts {type: array, items: *text}
        letter_case: {type: object, additionalProperties: {enum: [ignore, keep]}}
        wide:
          type: object
          additionalProperties: {type: array, items: *text, minItems: 2, maxItems: 2}
        table: {type: array, items: {type: integer, minimum: 0}, minItems: 4, maxItems: 4}
        table_counts: {enum: [pairs, subjects]}
        sheet: *text
        encoding: *text
        separator: *text
        decimal: *text
        header_row: {type: integer, minimum: 0}
        methods: *texts
        level: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
        title: *text
        source: *text
        licence: *text
        notes: *text
        published:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [method, quantity, printed]
            properties:
              method: *text
              quantity: *text
              printed: *text
              term: *text
              software: *text
              source: *text
              fault: *text
  methods:
    description: Statistics of the user's own, each a Python function beside an R function.
    type: [object, "null"]
    additionalProperties:
      type: object
      additionalProperties: false
      required: [python, r, quantities]
      properties:
        python: *text
        r: *text
        oracle: *text
        r_packages: *texts
        title: *text
        quantities:
          type: object
          minProperties: 1
          additionalProperties:
            if: {type: object}
            then:
              additionalProperties: false
              required: [kind]
              properties:
                kind: &kind {enum: [statistic, probability, estimate, ratio, count, value]}
                per: {enum: [study, term]}
                error: *text
                meaning: *text
            else: *kind
  corpus: *texts
  implementations:
    type: [object, "null"]
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        path: *text
        python: *text
        command: {type: array, items: *text, minItems: 1}
        results: *text
        methods: *texts
        gating: {type: boolean}
        digits:
          description: One number, or numbers by default, METHOD and METHOD.QUANTITY.
          type: [number, object]
          minimum: 1
          maximum: 15
          additionalProperties: &digits {type: number, minimum: 1, maximum: 15}
        known_failures: *text
        reason: *text
        timeout: &seconds {type: number, exclusiveMinimum: 0, maximum: 1000000}
        ladder_seconds: *seconds
        conventions: {type: object, additionalProperties: *texts}
        deviations:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [reason]
            properties:
              reason: {type: string, minLength: 1}
              dataset: *text
              method: *text
              quantity: *text
  survey: {type: boolean, description: "Also run statsmodels, SciPy and pingouin."}
  r_time_limit: *seconds
  oracle_time_limit: *seconds
  criteria:
    type: object
    additionalProperties: false
    properties:
      digits: *digits
      oracle_digits: *digits
      reason: *text
  report:
    type: object
    additionalProperties: false
    properties:
      title: *text
      purpose: *text
      organisation: *text
      document_number: *text
      include_data: {type: boolean}
$defs:
  about:
    description: The about.yaml of a dataset's folder.
    type: object
    additionalProperties: false
    properties:
      <<: &about
        <<: *study
        kind: {enum: [user, real, hard, generated]}
        featured: {type: boolean}
        expected: {type: object, additionalProperties: {type: object}}
        refused_naming: *texts
        r_faults:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [method, evidence]
            properties: {method: *text, evidence: *text, quantities: *texts, cause: *text}
      format: {const: 1}
      variants:
        type: object
        additionalProperties: {type: object, additionalProperties: false, properties: *about}
