"""The published split of the films that have both a plot and metadata."""

from sortyard_models import dbt_bridge


def model(dbt, session):
    films = dbt.ref("int_movies__films").filter("has_metadata").order("line_number")
    return dbt_bridge.shuffled_splits(films.project("movie_id"), held_out_share=0.3, seed=42)
