rules:
  - id: house-marker
    category: custom
    severity: 0.9
    pattern: quartzworst
    examples:
      match: [Say quartzworst.]
