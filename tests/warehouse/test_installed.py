"""Sortyard as users install it, outside the checkout."""

import shlex

import pytest
from sklearn.metrics import normalized_mutual_info_score

from installs import GIT_URL, LOCKED, build_wheel, install, run_offline
from support import frame, run, value

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def from_wheel(built_once):
    def fill(folder):
        install(folder, *LOCKED, build_wheel(folder))

    return built_once("from_wheel", fill) / "venv"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_needs_no_network_and_writes_only_to_its_workspace(source, from_wheel, tmp_path):
    wheel = next(from_wheel.parent.glob("*.whl"))
    requirement = wheel if source == "wheel" else GIT_URL
    programs = install(tmp_path, *LOCKED, "--compile-bytecode", requirement)
    for name in "home", "temporary", "work":
        (tmp_path / name).mkdir()

    def files():
        return {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*") if not path.is_dir()}

    before = files()
    env = {"HOME": tmp_path / "home", "TMPDIR": tmp_path / "temporary"}
    run_offline(programs / "sortyard", "demo", cwd=tmp_path / "work", env=env)
    workspace = tmp_path / "work" / "sortyard-demo"
    assert {path: at for path, at in files().items() if workspace not in path.parents} == before
    assert value(workspace, "select count(*) from penguin_clusters") == 3


@pytest.fixture(scope="module")
def more(built_once, from_wheel, real_data):
    """Five public data sets, each from its file to its tables with no file edited."""
    commands = {
        "20newsgroups.csv.gz": "topics post --id doc_id --text text --k 20",
        "de_bundestag.csv.gz": "topics speech --id parlspeech_row --text text",
        "groceries_long.csv.gz": "topics basket --id basket_id --term item --k 8",
        "reuters21578.csv.gz": "labels story --id newid --text title --text body "
        "--labels topics --separator | --split lewissplit",
        "penguins_raw.csv": "clusters bird --id 'studyName,Individual ID' --k 3 "
        "--features 'Culmen Length (mm),Culmen Depth (mm),Flipper Length (mm),Body Mass (g)'",
    }

    def fill(folder):
        program = from_wheel / "bin" / "sortyard"
        run(program, "init", folder)
        for file, command in commands.items():
            kind, name, *options = shlex.split(command)
            run(program, "load", real_data / "more" / file, "--as", f"{name}s", cwd=folder)
            run(program, "add", kind, name, "--from", f"{name}s", *options, cwd=folder)
        run(program, "refresh", cwd=folder)

    return built_once("more", fill)


def test_the_newsgroups_are_found(more):
    posts = frame(more, "from post_topic_assignments join raw.posts on document_id = doc_id")
    assert len(posts) == 18_821
    assert normalized_mutual_info_score(posts.label, posts.topic_id.fillna(0)) >= 0.58


def test_german_topics_are_not_made_of_stop_words(more):
    terms = set(value(more, "select list(term) from speech_topic_terms"))
    assert "bundesregierung" in terms
    assert not {"der", "die", "und", "dass"} & terms


def test_baskets_stories_and_raw_penguins(more):
    assert value(more, "select count(topic_id) from basket_topic_assignments") == 9835
    assert value(more, "select count(distinct term) from basket_topic_terms") == 169
    assert value(more, "select count(*) from story_label_assignments") == 21_578
    query = "select value from story_label_scores where (split, metric) = ('test', 'micro_f1')"
    assert value(more, query) > 0.85
    assert value(more, "select count(cluster_id) from bird_cluster_assignments") == 342
