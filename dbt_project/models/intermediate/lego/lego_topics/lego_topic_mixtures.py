"""Scores every document with the stored fit."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    return dbt_bridge.topic_mixtures(
        dbt.ref("lego_topic_fit"),
        dbt.ref("lego_topic_input"),
        dbt.ref("lego_topic_counts"),
    )
