"""Compares values of k, if the settings ask for that, and keeps the result like a fit."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    dbt.config(materialized="incremental", full_refresh=False)
    learner = dbt_bridge.topic_learner(
        dbt.ref("lego_topic_settings"),
        dbt.ref("lego_topic_input"),
        dbt.ref("lego_topic_counts"),
        dbt.ref("lego_topic_vocabulary"),
    )
    return dbt_bridge.fit(dbt, session, dbt_bridge.topic_sweep(learner))
