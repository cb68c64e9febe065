"""The three studies on the made-up sample."""

import json
import re
import shlex

import numpy as np
import pytest
import yaml
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from sortyard.model_files import ModelPlan, render
from sortyard_loaders import sample
from support import REPOSITORY, frame, rows, run, sortyard, study_dbt, value

MODELS = REPOSITORY / "dbt_project" / "models"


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


@pytest.mark.slow
def test_an_empty_run_keeps_the_fits_and_the_next_build_restores_the_marts(own_demo):
    remembered = json.dumps(json.loads(sortyard(own_demo, "status", "--json"))["vars"])
    before = [
        rows(own_demo, f"from {table} order by all")
        for table in ("sortyard_fits", "lego_set_assignments")
    ]
    study_dbt(own_demo, "run", "--empty", "--vars", remembered)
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
    nodes = json.loads((own_demo / "target" / "manifest.json").read_bytes())["nodes"].values()
    keyed = {
        n["attached_node"] for n in nodes if n.get("test_metadata", {}).get("name") == "unique_key"
    }
    for node in nodes:
        if node["resource_type"] == "model":
            assert {"lego", "movies", "penguins"} & set(node["tags"]), node["name"]
            if node["path"].startswith("marts") and node["config"]["materialized"] == "table":
                assert node["unique_id"] in keyed


@pytest.mark.slow
def test_an_empty_run_works_before_any_fit(demo, tmp_path):
    sortyard(tmp_path, "load", "--data", demo / ".sortyard" / "made-up-sample")
    study_dbt(tmp_path, "run", "--empty")
    assert rows(tmp_path, "from sortyard_fits") == []


def test_package_macros_name_no_dataset_and_reach_for_nothing():
    for path in (REPOSITORY / "dbt_project" / "package").rglob("*.sql"):
        assert not re.search(r"\b(ref|source|var)\(|lego|movie|penguin", path.read_text(), re.I), (
            path
        )


@pytest.mark.parametrize(
    ("kind", "name", "own_names"),
    [
        ("topic", "lego", {"set_id": "document_id"}),
        ("cluster", "penguin_body", {"penguin_id": "row_id"}),
        ("topic", "movie", {"movie_id": "document_id"}),
        ("label", "movie", {"movie_id": "document_id"}),
        (
            "cluster",
            "penguin",
            {"penguin_id": "row_id", "penguin_assignments": "penguin_cluster_assignments"},
        ),
    ],
)
def test_a_studys_generic_files_are_what_add_writes(kind, name, own_names):
    def generic(text):
        return re.sub(r"\w+", lambda word: own_names.get(word[0], word[0]), text)

    def pieces(files):
        """Each model's code, and each model's entry in a YAML file."""
        for file_name, text in files:
            if file_name.endswith(".yml"):
                yield from ((entry["name"], entry) for entry in yaml.safe_load(text)["models"])
            else:
                yield file_name, text

    plan = ModelPlan(kind, name, "", {}, {"input": "baskets"} if name == "lego" else {})
    written = {path: text for path, text in render(plan).items() if len(path.parts) > 1}
    added = dict(pieces((path.name, text) for path, text in written.items()))
    files = MODELS.glob(f"*/*/{name}_{kind}s/*")
    study = dict(pieces((generic(path.name), generic(path.read_text())) for path in files))
    assert study == {key: added.get(key) for key in study}
    assert {path.name for path in written if path.suffix == ".py"} <= set(study)
