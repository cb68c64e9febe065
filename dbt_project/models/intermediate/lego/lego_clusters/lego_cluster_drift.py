"""Measures how far the input has moved since the fit."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    learner = dbt_bridge.term_cluster_learner(
        dbt.ref("lego_cluster_settings"),
        dbt.ref("lego_cluster_input"),
        dbt.ref("lego_cluster_counts"),
        dbt.ref("lego_cluster_vocabulary"),
    )
    return dbt_bridge.drift(dbt.ref("lego_cluster_fit"), learner)
