# What a column means, in every mart that gives it no meaning of its own.
KEY: The key of the row in the model's source.
model_name: The declared model, such as ticket_topics.
fit_id: Counts the model's fits, from 1.
status: ok, or why there is no result.
excerpt: The start of its text, or its commonest items.
title: The columns that the declaration names under `title`.
rule: Why the sweep recommends its k.
term: A word, an expression or an item.
metric: What is measured.
value: The metric's value; null where it is not defined.
k: The number of topics or clusters.
fold: The part of the rows that was held out; null for a fit on all rows.
is_recommended: Whether the sweep recommends this k.

topic_id: Stays the same through refits.
topic_name: From names.csv or its seed, or else a phrase or a few words from its documents.
topic_share: The topic's share of the document.
top_terms: Its ten most relevant terms.
corpus_share: Its mean share of a document.
coherence: UMass coherence of its ten likeliest terms. Nearer 0 is better.
npmi: How much those terms go together, from -1 to 1.
exclusivity: How much of those terms' weight it has to itself, from 0 to 1.
map_x: With map_y, its place on a map where like topics lie close.
map_y: With map_x, its place on that map.
is_likely_junk: Whether it is led by words that fit any subject, or that most of its documents lack.
nearest_topic_id: The topic that is most like it.
nearest_topic_name: That topic's name.
nearest_similarity: How alike their terms are, from 0 to 1. From about 0.7, consider a merge.
probability: The term's share of the topic's tokens.
relevance: High for a term that is both frequent in the topic and rare outside it.
overall_probability: The term's share of all tokens.
probability_rank: 1 for the topic's likeliest term.
relevance_rank: 1 for the topic's most relevant term.
document_rank: 1 for the document of which the topic makes up most.
from_k: The number of topics in the first model.
from_topic_id: A topic of the first model.
to_k: The number of topics in the second model.
to_topic_id: A topic of the second model.

cluster_id: Stays the same through refits.
cluster_name: From names.csv, or else Cluster_ and the id.
member_count: Rows assigned to it.
within_sse: The sum of their squared distances from the centroid, after scaling.
feature: A column, one category of a column, or a term.
iteration: 0 is the start, and the last is the fit itself.
x: With y, its place in the plane in which the sample is drawn.
y: With x, its place in that plane.

label: One of the labels that the classifier knows.
split: train, devtest, test, unlabelled or unused at the fit; new if added since.
predicted_labels: The predicted labels, separated by commas.
is_predicted: Whether the probability reaches the label's threshold.
is_actual: Whether the document has the label; null if it is unlabelled.
predicted_count: Documents for which it is predicted.
precision: The share of those predictions that are right.
recall: The share of the label's documents for which it is predicted.
f1: The harmonic mean of precision and recall.
hamming_loss: The share of documents for which this label is decided wrongly.
brier: The mean squared error of its probabilities.
epoch: A pass of a network's training over the data.
is_chosen: Whether the fit kept this epoch's weights.
