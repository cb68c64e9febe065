# The dbt nodes of a classifier.
input:
  step: NAME_label_input
  description: One row per document. Null labels mean that it is not trained on.
  view: "{{ sortyard._input(<< source >>, << arguments(*input_columns) >>) }}"

examples:
  step: NAME_label_examples
  description: One row per document, with its labels and the split of its key.
  view: "{{ sortyard.label_examples(ref(<< input >>), << arguments('devtest_share', 'test_share') >>) }}"

wording:
  step: NAME_label_wording
  when: input == 'text'
  description: One row with how text is read, such as the passages that the corpus repeats.
  python: |
    return dbt_bridge.wording(dbt, session, dbt.ref(<< examples >>), << arguments(*wording_settings) >>)

hashes:
  step: NAME_label_hashes
  description: One row per document, with the hash by which a fit knows whether it has changed.
  by_document: examples
  python: |
    return dbt_bridge.example_hashes(dbt.ref(<< examples >>), << arguments('watch_split') >>)

counts:
  step: NAME_label_counts
  description: One row per document and term, before the vocabulary is pruned.
  by_document: input
  sql: "{{ sortyard.document_terms(ref(<< input >>), wording=<< wording_of('wording') >>, << arguments('input', 'phrases') >>) }}"

splits:
  step: NAME_label_splits
  description: One row per document, with its split for the next fit. Copies of a text share one.
  python: |
    return dbt_bridge.label_splits(
        dbt, session, dbt.ref(<< examples >>), dbt.ref(<< counts >>), << arguments('devtest_share', 'test_share') >>
    )

vocabulary:
  step: NAME_label_vocabulary
  when: engine in ('linear', 'network')
  description: One row per term that the next fit would keep. Test rows have no say.
  sql: |
    <% if engine == 'linear' %>
    {% set documents = sortyard._learned_documents(ref(<< splits >>), ref(<< examples >>)) %}
    {{ sortyard.vocabulary(ref(<< counts >>), documents=documents, keep_lone_codes=false, << arguments(*vocabulary_settings) >>) }}
    <% else %>
    {{ sortyard.vocabulary(
        ref(<< counts >>), documents=ref(<< splits >>), split='train', << arguments(*vocabulary_settings) >>
    ) }}
    <% endif %>

fit:
  step: NAME_label_fit
  description: One row per fit ever made. The last two keep their parameters.
  appends: |
    learner = dbt_bridge.label_learner(
        SETTINGS, dbt.ref(<< examples >>), dbt.ref(<< counts >>),
        <% if vocabulary %>dbt.ref(<< vocabulary >>), <% endif %>
        <% if wording %>wording=dbt.ref(<< wording >>),<% endif %>
        hashes=dbt.ref(<< hashes >>), chosen_splits=dbt.ref(<< splits >>), session=session, node=dbt.this
    )
    return dbt_bridge.fit(dbt, session, learner, << model_name >>, GATES)

probabilities:
  step: NAME_label_probabilities
  description: One row per document and likely label, or one with its status.
  by_document: input
  python: |
    return dbt_bridge.label_probabilities(
        dbt.ref(<< fit >>), dbt.ref(<< input >>), dbt.ref(<< counts >>), session=session, node=dbt.this
    )

queue:
  step: NAME_label_ranking
  when: marts
  description: One row per document that is worth labelling or checking.
  python: |
    return dbt_bridge.label_queue(
        session, dbt.ref(<< fit >>), dbt.ref(<< examples >>), dbt.ref(<< counts >>), dbt.ref(<< probabilities >>)
    )

label_assignments:
  mart: NAME_label_assignments
  description: One row per document.
  sql: "{{ sortyard.label_assignments(ref(<< probabilities >>), ref(<< fit >>), << key >>) }}"
  columns: [KEY, split, predicted_labels, status, top_label: Its likeliest label.,
    top_probability: That label's probability.]

label_predictions:
  mart: NAME_label_predictions
  description: One row per document and label that is predicted, or among its five likeliest.
  sql: "{{ sortyard.label_predictions(ref(<< probabilities >>), ref(<< fit >>), ref(<< examples >>), << key >>) }}"
  columns: [KEY, label, probability: The chance that the document has the label., is_predicted, is_actual, split]

label_scores:
  mart: NAME_label_scores
  description: One row per split and metric, as measured at the fit.
  sql: "{{ sortyard.label_scores(ref(<< fit >>)) }}"
  columns: [split, metric, value, baseline_value: The same metric for always predicting the commonest labels.]

scores_by_label:
  mart: NAME_scores_by_label
  description: One row per split and label, as measured at the fit.
  sql: "{{ sortyard.scores_by_label(ref(<< fit >>)) }}"
  columns: [split, label, document_count: Documents that have the label., predicted_count, precision,
    recall, f1, hamming_loss, brier]

label_confusions:
  mart: NAME_label_confusions
  description: One row per split, true label and the label that it was taken for, as measured at the fit.
  sql: "select unnest(confusions, recursive := true) from {{ sortyard.latest_fit(ref(<< fit >>)) }} order by 1, 4 desc, 2, 3"
  columns: [split, actual_label: Null where a label was predicted beside all the true ones.,
    predicted_label: Null where the true label was missed and no wrong one predicted.,
    document_count: Documents with this pair.]

label_coverage:
  mart: NAME_label_coverage
  description: One row per limit on top_probability, as measured on the devtest and test rows at the fit.
  sql: "select unnest(coverage, recursive := true) from {{ sortyard.latest_fit(ref(<< fit >>)) }}"
  columns: [min_probability: Route a document only if its top_probability is at least this.,
    document_share: The share of documents that are then routed.,
    accuracy: The share of those whose top_label is right.,
    document_count: The held-out documents that this accuracy rests on.]

label_queue:
  mart: NAME_label_queue
  description: One row per document to label next, and then per labelled one to check.
  sql: "{{ sortyard._label_queue(ref(<< queue >>), ref(<< examples >>), << key >>, << wording_of('fit') >>, << titles >>) }}"
  columns: [KEY, queue_rank: Start at 1., reason: "uncertain for an unlabelled document, or suspect for a label that is probably wrong.",
    suggested_label: The likeliest label that it does not have., actual_labels: The labels that it has., excerpt, title]

label_terms:
  mart: NAME_label_terms
  description: Up to twenty rows per label, for the terms that speak most for it.
  sql: "{{ sortyard.label_terms(ref(<< fit >>)) }}"
  columns: [label, term, weight: What one unit of the term's TF-IDF adds to the label's log-odds.,
    term_rank: 1 for the label's highest weight.]

label_epochs:
  mart: NAME_label_epochs
  description: One row per epoch, split and metric of a network's training.
  sql: "{{ sortyard.label_epochs(ref(<< fit >>)) }}"
  columns: [epoch, split, metric, value, is_chosen]

label_showcase:
  mart: NAME_label_showcase
  description: One row per example from the test split, five exactly right and five wholly wrong.
  sql: "{{ sortyard.label_showcase(ref(<< label_predictions >>), ref(<< examples >>), << key >>, << wording_of('fit') >>, << titles >>) }}"
  columns: [KEY, is_right: Whether the predicted labels are its own., predicted_labels,
    actual_labels: The labels that it has., excerpt, title]

predict_labels:
  mart: predict_NAME_labels
  description: Takes a text, and gives its likely labels.
  macro: "{{ sortyard.predict_labels(ref(<< fit >>)) }}"

explain_label:
  mart: explain_NAME_label
  description: Takes a text and a label, and gives each term's contribution.
  macro: "{{ sortyard.explain_label(ref(<< fit >>)) }}"
