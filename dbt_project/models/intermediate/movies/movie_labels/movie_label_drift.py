"""Measures how far the input has moved since the fit."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    learner = dbt_bridge.label_learner(
        dbt.ref("movie_label_settings"),
        dbt.ref("movie_label_examples"),
        dbt.ref("movie_label_counts"),
        dbt.ref("movie_label_vocabulary"),
        session=session,
        node=dbt.this,
    )
    return dbt_bridge.drift(dbt.ref("movie_label_fit"), learner)
