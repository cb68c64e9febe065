sources:
  - name: penguins
    description: Palmer Station's penguins (Gorman, Horst and Hill).
    schema: raw
    config:
      tags: [penguins]
      loaded_at_query: "{{ sortyard.loaded_at(this) }}"
      freshness:
        warn_after: {count: 365, period: day}
    tables:
      - name: penguins
