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
      - name: coherence
        description: UMass coherence of its ten likeliest terms. Nearer 0 is better.
      - name: npmi
        description: How much those terms go together, from -1 to 1.
      - name: exclusivity
        description: How much of those terms' weight it has to itself, from 0 to 1.
      - name: map_x
        description: With map_y, its place on a map where like topics lie close.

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

  - name: movie_typical_documents
    description: Up to ten rows per topic, for the documents of which it makes up most.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [topic_id, document_rank]}
    columns:
      - name: topic_id
        description: Stays the same through refits.
      - name: topic_share
        description: The topic's share of the document.
      - name: excerpt
        description: The start of its text, or its commonest items.

  - name: movie_topic_histogram
    description: One row per topic and tenth of topic share.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [topic_id, share_from]}
    columns:
      - name: topic_id
        description: Stays the same through refits.
      - name: document_count
        description: Documents in which the topic's share falls in this bin.

  - name: movie_topic_selection
    description: One row per k, fold and metric of the sweep.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [k, fold, metric], nullable: [fold]}
    columns:
      - name: fold
        description: Null for a fit on all rows.
      - name: value
        description: Null where the metric is not defined for this k.
      - name: is_recommended
        description: Whether the sweep recommends this k.

  - name: movie_topic_terms_by_k
    description: Up to twenty rows per k of the sweep and topic, for its likeliest terms.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [k, topic_id, term]}
    columns:
      - name: topic_id
        description: At the model's own k, its id. At any other, its rank by size.

  - name: movie_topic_map
    description: One row per pair of topics, at two values of k, that share a document.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [from_k, from_topic_id, to_k, to_topic_id]}
    columns:
      - name: document_share
        description: The share of the first topic's documents that go to the second.
      - name: is_successor
        description: Whether the second takes the most of them.

  - name: movie_topic_map_documents
    description: Up to ten rows per topic and other k, for its top documents.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [from_k, from_topic_id, to_k, movie_id]}
    columns:
      - name: stays
        description: Whether the document goes to the topic's successor.
