"""`init`, `load`, `add` and `refresh` on a user's own made-up tables."""

import json
import shutil

import pandas as pd
import pytest

from learning import blobs, tagged_texts
from sortyard.dbt.profile import read_profile
from sortyard.errors import CommandError
from support import commit, dbt, edit, rows, run, sortyard, value

KEY = 'Ticket "ID"; drop'
TEXT = "{{ 1 + 1 }} select"
LABELS = "{% endraw %} it's {# tags"
AMOUNT = "order, {{ env_var('HOME') }}"
KIND = "from \\ $x"
LABEL_NAMES = {
    "billing": 'it\'s "billing"',
    "login": "{{ login }}",
    "shipping": "ship; drop table raw.tickets; --",
    "returns": "select",
}


def tickets():
    texts = tagged_texts(200)
    labels = ["|".join(LABEL_NAMES[name] for name in names) for names in texts.labels]
    return pd.DataFrame(
        {
            KEY: [f"0{number}'{{{{" for number in texts.document_id],
            TEXT: texts.text + " '); {{ boom }} --",
            LABELS: [None, *labels[1:]],
            AMOUNT: [number % 2 * 100 + number % 7 for number in texts.document_id],
            KIND: ["{{ a }}", "it's"] * 100,
            "split": "unrelated",
        }
    )


@pytest.fixture(scope="module")
def support(built_once):
    def fill(folder):
        tickets().to_excel(folder / "my tickets.xlsx", index=False)
        sortyard(folder, "init", "support")
        project = folder / "support"
        sortyard(project, "load", "../my tickets.xlsx", "--as", "tickets")
        common = ["ticket", "--from", "Tickets", "--id", f" {KEY.upper()} "]
        sortyard(project, "add", "topics", *common, "--text", TEXT, "--k", "4")
        sortyard(
            project,
            "add",
            "labels",
            *common,
            "--text",
            TEXT,
            "--labels",
            LABELS,
            "--separator",
            "|",
        )
        common[-1] = f"{KEY},{KIND}"
        sortyard(project, "add", "clusters", *common, "--features", f"{AMOUNT},{KIND}", "--k", "2")
        sortyard(project, "refresh")

    return built_once("support", fill) / "support"


def test_awkward_names_labels_and_texts_pass_unchanged(support):
    keys = set(tickets()[KEY])
    for table in "ticket_topic_assignments", "ticket_label_assignments":
        assert set(value(support, f"select list(document_id) from {table}")) == keys
    assert set(value(support, "select list(label) from ticket_label_predictions")) == set(
        LABEL_NAMES.values()
    )
    features = set(value(support, "select list(feature) from ticket_centroids"))
    assert features == {AMOUNT, KIND + "={{ a }}", KIND + "=it's"}
    assert value(support, "select predict_ticket_cluster(100, ?)", "it's") == "Cluster_2"
    assert value(support, "select min(row_id) from ticket_cluster_assignments") == "00'{{|{{ a }}"


def test_a_row_with_null_labels_is_predicted_and_not_trained_on(support):
    query = """
        select split, bool_or(is_predicted) from ticket_label_predictions
        where document_id = ? group by all
    """
    assert rows(support, query, "00'{{") == [("unlabelled", True)]


def test_the_test_split_changes_nothing_that_is_learned(support, tmp_path):
    project = shutil.copytree(support.parent, tmp_path / "copy") / "support"
    held_out = value(
        project, "select list(document_id) from ticket_label_assignments where split = 'test'"
    )
    changed = tickets()
    changed.loc[changed[KEY].isin(held_out), [TEXT, LABELS]] = ["unheard words billing1", "novel"]
    changed.to_excel(project.parent / "my tickets.xlsx", index=False)
    sortyard(project, "refresh", "--refit", "--accept-regression", "--select", "ticket_label_input")
    fits = "from main_intermediate.ticket_label_fit order by fit_id"
    before, after = rows(
        project, f"select terms, idf, labels, weights, intercepts, thresholds {fits}"
    )
    assert before == after
    before, after = rows(project, f"select scores {fits}")
    assert before != after


@pytest.mark.slow
def test_a_clone_elsewhere_builds_with_plain_dbt(support, tmp_path):
    original = shutil.copytree(support.parent, tmp_path / "original")
    commit(original)
    run("git", "clone", original, tmp_path / "clone")
    clone = tmp_path / "clone" / "support"
    assert not (clone / "sortyard.duckdb").exists()
    sortyard(clone, "load")
    dbt(clone, "build")
    dbt(clone, "source", "freshness")
    query = "from ticket_topic_assignments order by all"
    assert rows(clone, query) == rows(support, query)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("clusters a --from pionts --id row_id --features x", "Did you mean `points`?"),
        ("clusters a --from points --id rowid --features x", "Did you mean `row_id`?"),
        ("clusters a --from points --features x", "Name a stable key with --id"),
        ("clusters point --from points --id row_id --features x", "exists already"),
        ("clusters A-1 --from points --id row_id --features x", "cannot start a table's name"),
        ("topics a --from points --id row_id", "either --text for prose, or --term"),
        ("topics a --from points --id row_id --text x --language xx", "use auto, none, or one of"),
    ],
)
def test_add_refuses_and_writes_nothing(project, arguments, message):
    before = (project / "sortyard.yml").read_bytes()
    assert message in sortyard(project, "add", *arguments.split(), ok=False)
    assert (project / "sortyard.yml").read_bytes() == before


def test_labels_that_may_be_separated_are_not_guessed_at(support):
    options = ["--from", "tickets", "--id", KEY, "--text", TEXT, "--labels", LABELS]
    assert "Add --separator '|'" in sortyard(support, "add", "labels", "other", *options, ok=False)


def test_add_outside_a_project_and_init_over_one(project, tmp_path):
    options = ["--from", "a", "--id", "b", "--text", "c"]
    assert "sortyard init" in sortyard(tmp_path, "add", "topics", "a", *options, ok=False)
    assert "exists already" in sortyard(project, "init", ".", ok=False)


PROFILE = """
shop:
  target: dev
  outputs:
    dev: {type: duckdb, path: "md:shop"}
    postgres: {type: postgres}
    prod: {type: duckdb, schema: analytics, threads: 4, path: data/shop.duckdb}
"""
PATH_LINE = """path: "{{ env_var('SORTYARD_DB', 'data/shop.duckdb') }}\""""


@pytest.fixture
def shop(tmp_path):
    for folder in "shop/transform", "shop/seeds", "shop/data", "profiles":
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "profiles" / "profiles.yml").write_text(PROFILE)
    settings = {
        "name": "shop",
        "profile": "shop",
        "model-paths": ["transform"],
        "flags": {"send_anonymous_usage_stats": False},
        "models": {"shop": {"+meta": {"owner": "analytics"}}},
    }
    (tmp_path / "shop" / "dbt_project.yml").write_text(json.dumps(settings))
    return tmp_path / "shop"


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (None, "not a local file"),
        ("postgres", "needs duckdb"),
        ("prod", PATH_LINE),
        ("qa", "no target"),
    ],
)
def test_a_profile_that_cannot_be_published_is_refused(shop, target, message):
    with pytest.raises(CommandError) as refusal:
        read_profile(shop, target, shop.parent / "profiles")
    assert message in str(refusal.value)


@pytest.mark.slow
def test_an_existing_project_with_another_name(shop, tmp_path):
    edit(tmp_path / "profiles" / "profiles.yml", "path: data/shop.duckdb", PATH_LINE)
    texts = tagged_texts(180)
    texts.assign(labels=texts.labels.map(json.dumps)).join(blobs([(0, 0), (9, 9), (0, 9)])).to_csv(
        shop / "seeds" / "notes.csv", index=False
    )
    (shop / "transform" / "orders.sql").write_text(
        "select *, string_split(text, ' ') as words from {{ ref('notes') }}"
    )
    (shop / "transform" / "items.sql").write_text(
        "select row_id, unnest(words) as item from {{ ref('orders') }}"
    )
    profile = ["--profiles-dir", tmp_path / "profiles", "--target", "prod"]
    assert "installed it" in sortyard(shop, "init", ".")

    def add(kind, name, source, *options):
        sortyard(shop, "add", kind, name, "--from", source, "--id", "row_id", *options, *profile)

    add("topics", "basket", "items", "--term", "item", "--k", "4")
    (shop / "transform" / "mine.sql").write_text("from {{ ref('basket_topics') }}")
    commit(shop)
    run("git", "clean", "-dfx", "--exclude=data", cwd=shop)
    dbt(shop, "deps", *profile)
    dbt(shop, "build", *profile)
    lineage = dbt(shop, "ls", "--select", "+mine,notes+", "--output", "name", "--quiet", *profile)
    assert {"notes", "items", "basket_topic_counts", "basket_topic_fit"} < set(lineage.split())
    add("labels", "order", "orders", "--text", "words", "--labels", "labels", "--split", "split")
    add("clusters", "order", "orders", "--features", "x,y", "--k", "3")
    dbt(shop, "build", *profile)
    assert sortyard(shop, "refresh", *profile).count("(fit 1, kept)") == 3

    database = shop / "data" / "shop.duckdb"
    names = value(
        database, "select list(model_name order by model_name) from analytics.sortyard_fits"
    )
    assert names == ["basket_topics", "order_clusters", "order_labels"]
    query = """
        select value from analytics.order_label_scores where (split, metric) = ('test', 'micro_f1')
    """
    assert value(database, query) > 0.7
    assert "Cluster_3" in sortyard(shop, "sql", "from order_clusters", *profile)
    assert rows(database, "from duckdb_tables() where table_name ~ '(lego|movie|penguin).*'") == []
