"""Compares values of k, if the settings ask for that, and keeps the result like a fit."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    dbt.config(materialized="incremental", full_refresh=False)
    learner = dbt_bridge.cluster_learner(
        dbt.ref("penguin_cluster_settings"),
        dbt.ref("penguin_cluster_input"),
    )
    return dbt_bridge.fit(dbt, session, dbt_bridge.cluster_sweep(learner))
