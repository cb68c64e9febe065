"""Checks the settings, and fills in their defaults."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    return dbt_bridge.label_settings(session, dbt.config.get("meta"))
