models:
  - name: lego_topic_terms
    description: One row per topic and term.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [topic_id, term]}
      - sortyard.shares_sum_to_one:
          arguments: {key: topic_id, share: probability}
    columns:
      - name: topic_id
        description: Stays the same through refits.
      - name: probability
        description: The term's share of the topic's tokens.
      - name: relevance
        description: High for a term that is both frequent in the topic and rare outside it.
      - name: overall_probability
        description: The term's share of all tokens.
