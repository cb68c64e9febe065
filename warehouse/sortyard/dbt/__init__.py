"""Generates dbt nodes from declarations, and runs dbt."""
