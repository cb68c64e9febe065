"""Measures how far the input has moved since the fit."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    learner = dbt_bridge.topic_learner(
        dbt.ref("movie_topic_settings"),
        dbt.ref("movie_topic_input"),
        dbt.ref("movie_topic_counts"),
        dbt.ref("movie_topic_vocabulary"),
    )
    return dbt_bridge.drift(dbt.ref("movie_topic_fit"), learner)
