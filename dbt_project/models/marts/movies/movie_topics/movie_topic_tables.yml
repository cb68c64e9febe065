models:
  - name: movie_topics
    description: One row per topic.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [topic_id]}
    columns:
      - name: topic_id
        description: Stays the same through refits.
      - name: topic_name
        description: From names.csv, or else its three most relevant terms.
      - name: top_terms
        description: Its ten most relevant terms.
      - name: document_count
        description: Documents whose main topic this is.
      - name: corpus_share
        description: Its mean share of a document.

  - name: movie_topic_terms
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

  - name: movie_document_topics
    description: One row per document and topic that makes up at least 1% of it.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [movie_id, topic_id]}
      - sortyard.shares_sum_to_one:
          arguments: {key: movie_id, share: topic_share}
    columns:
      - name: topic_id
        description: Stays the same through refits.
      - name: topic_name
        description: From names.csv, or else its three most relevant terms.
      - name: topic_share
        description: The topic's share of the document.

  - name: movie_topic_assignments
    description: One row per document, with its main topic.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [movie_id]}
      - sortyard.every_key_accounted_for:
          arguments: {key: movie_id, input: ref('movie_topic_input'), input_key: document_id}
    columns:
      - name: topic_id
        description: Stays the same through refits.
      - name: topic_name
        description: From names.csv, or else its three most relevant terms.
      - name: topic_share
        description: The topic's share of the document.
      - name: status
        description: ok, or why there is no result.
