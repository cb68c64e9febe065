"""Appends a fit when there is a reason for one."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    dbt.config(materialized="incremental", full_refresh=False)
    learner = dbt_bridge.label_learner(
        dbt.ref("movie_bert_label_settings"),
        dbt.ref("movie_label_examples"),
        dbt.ref("movie_label_counts"),
        session=session,
        node=dbt.this,
    )
    return dbt_bridge.fit(dbt, session, learner)
