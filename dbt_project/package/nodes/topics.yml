# The dbt nodes of a topic model. README.md explains this file.
input:
  step: NAME_topic_input
  description: The rows to model, under the column names that the steps read.
  view: "{{ sortyard._input(<< source >>, << arguments(*input_columns) >>) }}"

wording:
  step: NAME_topic_wording
  when: input == 'text'
  description: One row with how text is read, such as the passages that the corpus repeats.
  python: |
    return dbt_bridge.wording(dbt, session, dbt.ref(<< input >>), << arguments(*wording_settings) >>)

hashes:
  step: NAME_topic_hashes
  description: One row per document, with the hash by which a fit knows whether it has changed.
  by_document: input
  python: |
    return dbt_bridge.row_hashes(dbt.ref(<< input >>), "document_id")

counts:
  step: NAME_topic_counts
  description: One row per document and term, before the vocabulary is pruned.
  by_document: input
  sql: "{{ sortyard.document_terms(ref(<< input >>), << arguments('input', 'phrases') >>, wording=<< wording_of('wording') >>) }}"

vocabulary:
  step: NAME_topic_vocabulary
  description: One row per term that the next fit would keep.
  sql: |
    <% if engine == 'embedding' %>
    -- This engine also scores by function words and rare words, which describe no topic.
    select term, document_count, term_count, idf, bool_or(is_shown) as is_shown, bool_or(not is_shown) as is_scored
    from (
        select *, true as is_shown from ({{ sortyard.vocabulary(ref(<< counts >>), << arguments(*vocabulary_settings) >>) }})
        union all
        select *, false from ({{ sortyard.vocabulary(
            ref(<< counts >>), keep_lone_codes=false, << arguments('max_features', 'stop_words', 'keep_numbers', 'keep_words', 'phrases') >>
        ) }})
    )
    group by all
    <% else %>
    {{ sortyard.vocabulary(ref(<< counts >>), << arguments(*vocabulary_settings) >>) }}
    <% endif %>

seed_counts:
  step: NAME_topic_seed_counts
  when: seed_phrases
  description: One row per example phrase of the seeds and term.
  sql: "{{ sortyard._phrase_terms(<< seed_phrases >>, << arguments('input', 'phrases') >>, wording=<< wording_of('wording') >>) }}"

sweep:
  step: NAME_topic_sweep
  when: has_sweep
  description: One row per comparison of values of k.
  appends: |
    learner = dbt_bridge.topic_learner(
        SETTINGS, dbt.ref(<< input >>), dbt.ref(<< counts >>), dbt.ref(<< vocabulary >>),
        hashes=dbt.ref(<< hashes >>),
        <% if wording %>wording=dbt.ref(<< wording >>), session=session, node=dbt.this<% endif %>
    )
    return dbt_bridge.sweep(dbt, session, dbt_bridge.topic_sweep(learner))

fit:
  step: NAME_topic_fit
  description: One row per fit ever made. The last two keep their parameters.
  appends: |
    learner = dbt_bridge.topic_learner(
        SETTINGS, dbt.ref(<< input >>), dbt.ref(<< counts >>), dbt.ref(<< vocabulary >>),
        <% if k == 'auto' %>dbt.ref(<< sweep >>),<% endif %>
        <% if seed_counts %>seed_counts=dbt.ref(<< seed_counts >>),<% endif %>
        hashes=dbt.ref(<< hashes >>),
        <% if wording %>wording=dbt.ref(<< wording >>), session=session, node=dbt.this<% endif %>
    )
    return dbt_bridge.fit(dbt, session, learner, << model_name >>, GATES)

merges:
  step: NAME_topic_merges
  description: One row per topic of the fit, with the id under which names.csv shows it.
  sql: "{{ sortyard._shown_topics(ref(<< fit >>)) }}"

dates:
  step: NAME_topic_dates
  when: date
  description: One row per document, with its date and the length of a period.
  sql: "{{ sortyard._dates(<< source >>, << arguments('id', 'date', 'period') >>) }}"

mixtures:
  step: NAME_topic_mixtures
  description: One row per document and topic in it, or one with its status.
  by_document: input
  python: |
    return dbt_bridge.topic_mixtures(
        dbt.ref(<< fit >>), dbt.ref(<< input >>), dbt.ref(<< counts >>), dbt.ref(<< merges >>)
    )

topics:
  mart: NAME_topics
  description: One row per topic.
  sql: "{{ sortyard.topics(ref(<< fit >>), ref(<< topic_terms >>), ref(<< mixtures >>)) }}"
  columns: [topic_id, topic_name, top_terms, document_count: Documents whose main topic this is.,
    corpus_share, coherence, npmi, exclusivity, map_x, map_y, is_likely_junk, nearest_topic_id,
    nearest_topic_name, nearest_similarity]

topic_terms:
  mart: NAME_topic_terms
  description: One row per topic and term.
  sql: "{{ sortyard.topic_terms(ref(<< fit >>), << relevance_lambda >>) }}"
  columns: [topic_id, term, probability, relevance, overall_probability, probability_rank, relevance_rank]

document_topics:
  mart: NAME_document_topics
  description: One row per document and topic that makes up at least 1% of it.
  sql: "{{ sortyard.document_topics(ref(<< mixtures >>), ref(<< topics >>), << key >>) }}"
  columns: [KEY, topic_id, topic_name, topic_share]

topic_assignments:
  mart: NAME_topic_assignments
  description: One row per document, with its main topic.
  sql: "{{ sortyard.topic_assignments(ref(<< mixtures >>), ref(<< topics >>), << key >>) }}"
  columns: [KEY, topic_id, topic_name, topic_share, status,
    is_outlier: Whether the document is far from every topic. Null for LDA.]

typical_documents:
  mart: NAME_typical_documents
  description: Up to ten rows per topic, for the documents of which it makes up most.
  sql: "{{ sortyard.typical_documents(ref(<< mixtures >>), ref(<< input >>), << arguments('input', 'key') >>, wording=<< wording_of('fit') >>, titles=<< titles >>) }}"
  columns: [topic_id, document_rank, KEY, topic_share, excerpt, passage: Its first 1000 characters or so., title]

topic_histogram:
  mart: NAME_topic_histogram
  description: One row per topic and tenth of topic share.
  sql: "{{ sortyard.topic_histogram(ref(<< mixtures >>), ref(<< fit >>)) }}"
  columns: [topic_id, share_from: The bin's lower end., share_to: The bin's upper end.,
    document_count: Documents in which the topic's share falls in this bin.]

topic_trends:
  mart: NAME_topic_trends
  when: date
  description: One row per period and topic, also where it has no documents.
  sql: "{{ sortyard._topic_trends(ref(<< mixtures >>), ref(<< topics >>), ref(<< dates >>)) }}"
  columns: [period_start: The period's first day., topic_id, topic_name,
    document_count: Documents of the period whose main topic this is.,
    document_share: Their share of the period's documents that have a topic.,
    period: "day, week, month, quarter or year.", is_complete: Whether the dates reach the period's end.]

topic_movers:
  mart: NAME_topic_movers
  when: date
  description: One row per topic, comparing the latest stretch of one period's length with the eight before.
  sql: "{{ sortyard._topic_movers(ref(<< mixtures >>), ref(<< topics >>), ref(<< dates >>)) }}"
  columns: [topic_id, topic_name, recent_share: Its share of the recent documents.,
    earlier_share: Its share of the earlier ones., is_rising: Whether its share has grown beyond chance.,
    is_falling: Whether its share has shrunk beyond chance., recent_count: Its recent documents.,
    earlier_count: Its earlier documents., recent_until: The latest date., period: The length of the recent stretch.]

topic_selection:
  mart: NAME_topic_selection
  description: One row per k, fold and metric of the sweep.
  sql: "{{ sortyard.selection(<< sweep_or_none >>) }}"
  columns: [k, fold, metric, value, is_recommended, rule]

topic_terms_by_k:
  mart: NAME_topic_terms_by_k
  description: Up to twenty rows per k of the sweep and topic, for its likeliest terms.
  sql: "{{ sortyard.topic_terms_by_k(<< sweep_or_none >>, ref(<< fit >>), ref(<< topic_terms >>)) }}"
  columns: [k, topic_id: "At the model's own k, its id. At any other, its rank by size.", term, probability]

topic_map:
  mart: NAME_topic_map
  description: One row per pair of topics, at two values of k, that share a document.
  sql: "{{ sortyard.topic_map(<< sweep_or_none >>, ref(<< fit >>), ref(<< mixtures >>)) }}"
  columns: [from_k, from_topic_id, to_k, to_topic_id, document_count: Documents that the two share.,
    document_share: The share of the first topic's documents that go to the second.,
    is_successor: Whether the second takes the most of them.]

topic_map_documents:
  mart: NAME_topic_map_documents
  description: Up to ten rows per topic and other k, for its top documents.
  sql: |
    {{ sortyard.topic_map_documents(
        << sweep_or_none >>, ref(<< fit >>), ref(<< mixtures >>), ref(<< topic_map >>), << key >>
    ) }}
  columns: [from_k, from_topic_id, to_k, KEY, document_rank, to_topic_id,
    stays: Whether the document goes to the topic's successor.]

similar_documents:
  mart: NAME_similar_documents
  description: Takes a key, and gives the ten documents whose topics are most alike.
  macro: "{{ sortyard.similar_documents(ref(<< document_topics >>), << key >>) }}"

predict_topic:
  mart: predict_NAME_topic
  description: Takes a text, or a basket as a list, and gives its topics.
  macro: "{{ sortyard._predict_topic(ref(<< fit >>), ref(<< merges >>), ref(<< topics >>)) }}"
