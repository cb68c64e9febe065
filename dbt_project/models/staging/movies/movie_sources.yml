sources:
  - name: movies
    description: The CMU Movie Summary Corpus (Bamman, O'Connor and Smith 2013).
    schema: raw
    config:
      tags: [movies]
      loaded_at_query: "{{ sortyard.loaded_at(this) }}"
      freshness:
        warn_after: {count: 365, period: day}
    tables:
      - {name: metadata, identifier: movie_metadata}
      - {name: plots, identifier: movie_plots}
