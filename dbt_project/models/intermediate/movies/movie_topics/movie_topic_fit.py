"""Appends a fit when there is a reason for one."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    dbt.config(materialized="incremental", full_refresh=False)
    learner = dbt_bridge.topic_learner(
        dbt.ref("movie_topic_settings"),
        dbt.ref("movie_topic_input"),
        dbt.ref("movie_topic_counts"),
        dbt.ref("movie_topic_vocabulary"),
        dbt.ref("movie_topic_k"),
    )
    return dbt_bridge.fit(dbt, session, learner)
