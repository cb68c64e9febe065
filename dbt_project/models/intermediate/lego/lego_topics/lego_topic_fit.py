"""Appends a fit when there is a reason for one."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    dbt.config(materialized="incremental", full_refresh=False)
    learner = dbt_bridge.topic_learner(
        dbt.ref("lego_topic_settings"),
        dbt.ref("lego_topic_input"),
        dbt.ref("lego_topic_counts"),
        dbt.ref("lego_topic_vocabulary"),
        dbt.ref("lego_topic_k"),
    )
    return dbt_bridge.fit(dbt, session, learner)
