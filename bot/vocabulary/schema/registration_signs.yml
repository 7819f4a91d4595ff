type: object
propertyNames:
  enum: [positional_table, keyword_table, suite_table, checked_table, label_table, strict_flag, lane_argument,
         needs_main, literals_only, needs_label, one_backend_folder, forbids_mention, rejects_suite]
additionalProperties: { type: string, format: regex }
