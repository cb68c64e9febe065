"""Scores every document with the stored fit."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    return dbt_bridge.label_probabilities(
        dbt.ref("movie_bert_label_fit"),
        dbt.ref("movie_label_examples"),
        dbt.ref("movie_label_counts"),
        session=session,
        node=dbt.this,
    )
