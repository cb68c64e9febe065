"""Appends a fit when there is a reason for one."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    dbt.config(materialized="incremental", full_refresh=False)
    learner = dbt_bridge.term_cluster_learner(
        dbt.ref("lego_cluster_settings"),
        dbt.ref("lego_cluster_input"),
        dbt.ref("lego_cluster_counts"),
        dbt.ref("lego_cluster_vocabulary"),
        dbt.ref("lego_cluster_k"),
    )
    return dbt_bridge.fit(dbt, session, learner)
