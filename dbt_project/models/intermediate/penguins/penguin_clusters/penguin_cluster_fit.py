"""Appends a fit when there is a reason for one."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    dbt.config(materialized="incremental", full_refresh=False)
    learner = dbt_bridge.cluster_learner(
        dbt.ref("penguin_cluster_settings"),
        dbt.ref("penguin_cluster_input"),
        dbt.ref("penguin_cluster_k"),
    )
    return dbt_bridge.fit(dbt, session, learner)
