"""The three studies on the made-up sample."""

import json
import re
import shlex

import numpy as np
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from sortyard_loaders import sample
from support import REPOSITORY, frame, rows, run, sortyard, study_dbt, value


def test_the_planted_palettes_are_recovered(demo):
    colors = frame(demo, "from lego_topic_colors")
    best_topics = set()
    for name, palette in sample.PALETTES.items():
        shares = colors[colors.color_id.isin(palette)].groupby("topic_id").probability.sum()
        assert shares.max() > 0.85, name
        best_topics.add(shares.idxmax())
    assert len(best_topics) == len(sample.PALETTES)


def test_the_demo_says_what_is_made_up_and_its_query_works_as_pasted(demo, tmp_path):
    printed = (demo.parents[1] / "demo.done").read_text()
    assert "The data for lego and movies is made up" in printed
    assert "│" in run(*shlex.split(printed.strip().splitlines()[-1]), cwd=tmp_path)


def test_the_demo_never_replaces_real_data(project):
    assert "holds work of yours" in sortyard(project, "demo", "--workspace", ".", ok=False)


def test_the_published_penguin_clusters(demo):
    query = "select cluster_name, member_count, within_sse from penguin_clusters order by 1"
    assert rows(demo, query) == [
        ("Cluster_1", 141, pytest.approx(944.4986, abs=1e-4)),
        ("Cluster_2", 116, pytest.approx(754.7437, abs=1e-4)),
        ("Cluster_3", 85, pytest.approx(617.9859, abs=1e-4)),
    ]
    centroids = value(
        demo, "select list(value order by cluster_id, feature desc) from penguin_centroids"
    )
    expected = [38.40355, 18.27943, 45.51379, 15.64397, 50.90353, 17.33647]
    assert centroids == pytest.approx(expected, abs=1e-5)
    query = "select predict_penguin_cluster(40, 15), predict_penguin_cluster(42, 17)"
    assert rows(demo, query) == [("Cluster_1", "Cluster_2")]
    query = "select penguin_id, status from penguin_assignments where cluster_id is null"
    assert rows(demo, query) == [(4, "missing_values"), (272, "missing_values")]


def test_the_genre_scores_equal_scikit_learns(demo):
    films = frame(
        demo,
        """
        select
            (select list(genre) from movie_genres where movie_id = films.movie_id) as actual,
            (select list(genre) from movie_genre_predictions
                where movie_id = films.movie_id and is_predicted) as predicted
        from movie_splits as films where split = 'test'
    """,
    )
    binarizer = MultiLabelBinarizer(classes=list(sample.GENRE_WORDS))
    actual, predicted = (
        binarizer.fit_transform(
            [cell if isinstance(cell, np.ndarray) else [] for cell in films[name]]
        )
        for name in films
    )
    query = (
        "select metric, value from movie_classifier_scores where (classifier, split) = (?, 'test')"
    )
    found = dict(rows(demo, query, "default"))
    for average in "micro", "macro", "samples":
        expected = metrics.f1_score(actual, predicted, average=average, zero_division=0)
        assert found[f"{average}_f1"] == pytest.approx(expected)
    assert found["micro_f1"] > 2 * dict(rows(demo, query, "baseline"))["micro_f1"]


def test_every_mart_states_its_grain_in_a_comment_and_holds_scalars(demo):
    for name, comment in rows(
        demo, "select table_name, comment from duckdb_tables() where schema_name = 'main'"
    ):
        assert re.match("(One|Up to \\w+) rows? ", comment or ""), name
    nested = r"""
        from duckdb_columns()
        where schema_name = 'main' and not internal and data_type ~ '.*(\[|STRUCT).*'
    """
    assert rows(demo, nested) == []
    undescribed = (
        "from duckdb_columns() where schema_name = 'main' and not internal and comment is null"
    )
    assert rows(demo, f"select table_name, column_name {undescribed}") == []


KEYS = {
    "movie_genres": "movie_id, genre",
    "movie_splits": "movie_id",
    "movie_terms": "movie_id, term",
    "movie_genre_predictions": "classifier, movie_id, genre",
    "movie_classifier_scores": "classifier, split, metric",
    "movie_classifier_genre_scores": "classifier, split, genre",
    "lego_set_colors": "set_id, color_id",
    "lego_topics": "topic_id",
    "lego_topic_colors": "topic_id, color_id",
    "lego_set_assignments": "set_id",
    "lego_clusters": "cluster_id",
    "lego_cluster_scores": "method, k, theme_level, metric",
    "lego_color_years": "release_year, color_id",
    "lego_tf_idf_extremes": "extreme, pair_rank",
    "lego_topic_palettes": "topic_id, brick_number",
    "lego_typical_sets": "topic_id, set_rank",
    "lego_topic_years": "release_year, topic_id",
    "lego_topic_themes": "root_theme_id, topic_id",
    "lego_cluster_steps": "iteration, cluster_id",
    "movie_topics": "topic_id",
    "movie_topic_terms": "topic_id, term",
    "movie_document_topics": "movie_id, topic_id",
    "movie_topic_assignments": "movie_id",
    "movie_typical_documents": "topic_id, document_rank",
    "movie_topic_histogram": "topic_id, share_from",
    "lego_topic_selection": "k, fold, metric",
    "lego_topic_terms_by_k": "k, topic_id, term",
    "lego_topic_map": "from_k, from_topic_id, to_k, to_topic_id",
    "lego_topic_map_documents": "from_k, from_topic_id, to_k, set_id",
    "penguin_assignments": "penguin_id",
    "penguin_clusters": "cluster_id",
    "penguin_centroids": "cluster_id, feature",
    "penguin_cluster_scores": "metric",
    "penguin_cluster_outcomes": "cluster_id, outcome",
    "penguin_cluster_steps": "iteration, cluster_id, feature",
    "penguin_cluster_sample": "penguin_id",
    "penguin_cluster_selection": "k, fold, metric",
    "movie_label_assignments": "movie_id",
    "movie_label_predictions": "movie_id, label",
    "movie_label_scores": "split, metric",
    "movie_scores_by_label": "split, label",
    "movie_label_terms": "label, term",
    "movie_label_showcase": "movie_id",
}


def test_generated_marts_have_their_grain_every_key_and_whole_shares(demo):
    for table, key in KEYS.items():
        assert value(
            demo, f"select count(*) = count(distinct ({key})) and count(*) > 0 from {table}"
        ), table
    for table in "movie_topic_assignments", "movie_label_assignments", "penguin_assignments":
        source = "penguins" if "penguin" in table else "movie_films"
        keys = f"select {KEYS[table]} from {{}} order by 1"
        assert rows(demo, keys.format(table)) == rows(demo, keys.format(source))
    for sums in (
        "topic_share) from movie_document_topics group by movie_id",
        "probability) from movie_topic_terms group by topic_id",
        "tf) from lego_set_colors group by set_id",
        "topic_share) from lego_topic_years group by release_year",
    ):
        assert np.array(rows(demo, f"select sum({sums}")) == pytest.approx(1, abs=1e-6)


@pytest.mark.slow
def test_an_empty_run_keeps_the_fits_and_the_next_build_restores_the_marts(own_demo):
    remembered = json.dumps(json.loads(sortyard(own_demo, "status", "--json"))["vars"])
    before = [
        rows(own_demo, f"from {table} order by all")
        for table in ("sortyard_fits", "lego_set_assignments")
    ]
    study_dbt(own_demo, "build", "--empty", "--vars", remembered)
    assert rows(own_demo, "from lego_set_assignments") == []
    study_dbt(own_demo, "build", "--full-refresh", "--vars", remembered)
    after = [
        rows(own_demo, f"from {table} order by all")
        for table in ("sortyard_fits", "lego_set_assignments")
    ]
    assert after == before


@pytest.mark.slow
def test_docs_and_freshness_and_the_manifests_conventions(own_demo):
    assert "PASS freshness of lego.sets" in study_dbt(own_demo, "source", "freshness")
    study_dbt(own_demo, "docs", "generate")
    nodes = json.loads((own_demo / "dbt_project" / "target" / "manifest.json").read_bytes())[
        "nodes"
    ].values()
    for node in nodes:
        if node["resource_type"] == "model":
            assert {"lego", "movies", "penguins"} & set(node["tags"]), node["name"]
            assert node["description"] or "staging" in node["path"], node["name"]


@pytest.mark.slow
def test_an_empty_run_works_before_any_fit(demo, tmp_path):
    sortyard(tmp_path, "load", "--data", demo / ".sortyard" / "made-up-sample")
    study_dbt(tmp_path, "build", "--empty")
    assert rows(tmp_path, "from sortyard_fits") == []


def test_package_macros_name_no_dataset_and_reach_for_nothing():
    for path in (REPOSITORY / "dbt_project" / "package").rglob("*.sql"):
        assert not re.search(r"\b(ref|source|var)\(|lego|movie|penguin", path.read_text(), re.I), (
            path
        )
