"""Measures how far the input has moved since the fit."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    learner = dbt_bridge.cluster_learner(
        dbt.ref("penguin_body_cluster_settings"),
        dbt.ref("penguin_body_cluster_input"),
    )
    return dbt_bridge.drift(dbt.ref("penguin_body_cluster_fit"), learner)
