"""A name stays with what it was given to: in a clone, after a rollback, and in other units."""

import random
import shutil

import pandas as pd
import pytest

from made_up import THEMES, messages, save, start
from support import commit, do, frame, rows, run, value

pytestmark = pytest.mark.slow

TABLES = {"topics": "a_topic_assignments", "clusters": "a_cluster_assignments"}


def assigned(project, kind):
    """Each row's theme, with the id and name of its group."""
    word, key = kind[:-1], "document_id" if kind == "topics" else "row_id"
    return frame(
        project,
        f"""select rows.*, {word}_id as group_id, {word}_name as name
        from raw.rows left join {TABLES[kind]} on id = {key} order by id""",
    )


def name_groups(project, names):
    lines = [f"a_{kind},{number},{name}\n" for (kind, number), name in names.items()]
    (project / "names.csv").write_text("model,id,name\n" + "".join(lines))


def themes_by_id(project, kind):
    return assigned(project, kind).groupby("group_id").theme.agg(lambda s: s.mode()[0]).to_dict()


def clone(project, place):
    """All that git would carry."""
    commit(project)
    run("git", "clone", "--quiet", project, place)
    return place


def test_names_come_back_in_a_clone_and_a_lost_theme_gives_its_name_to_none(tmp_path):
    table = messages({"billing": 45, "shipping": 40, "login": 30})
    project = start(
        tmp_path / "a", table, "topics --text text --k 3", "clusters --features x,y --k 3"
    )
    do(project, "refresh")
    name_groups(
        project, {(k, i): t.title() for k in TABLES for i, t in themes_by_id(project, k).items()}
    )
    more = messages({"guitar": 30, "shipping": 10}, first_id=-100)
    save(project, pd.concat([more, table[table.theme != "login"]]))
    other = clone(project, tmp_path / "b")
    assert do(other, "refresh").count("'Login' is not used") == 2
    for kind in TABLES:
        names = assigned(other, kind).groupby("theme").name.agg(set)
        assert (names.billing, names.shipping) == ({"Billing"}, {"Shipping"})
        assert not names.guitar & {"Billing", "Shipping", "Login"}
    committed = (other / "sortyard-ids.json").read_text()
    assert not [text for text in table.text if text in committed]


def test_names_without_their_ids_name_nothing(tmp_path):
    project = start(tmp_path, messages({"billing": 30, "shipping": 40}), "topics --text text --k 2")
    name_groups(project, {("topics", 1): "Billing"})
    assert "'Billing' is not used" in do(project, "refresh")
    assert "Billing" not in set(assigned(project, "topics").name)


def test_a_teammates_new_id_is_not_taken_for_ones_own(tmp_path):
    table = messages({"billing": 40, "shipping": 40})
    ours = start(tmp_path / "a", table, "topics --text text --k 2")
    do(ours, "refresh")
    theirs = shutil.copytree(ours, tmp_path / "b")
    for project, theme in (ours, "guitar"), (theirs, "gardening"):
        save(project, pd.concat([table, messages({theme: 30}, first_id=500)]))
        do(project, "refresh --vars '{a_topics: {k: 3}}'")
    name_groups(theirs, {("topics", 3): "Gardening"})
    for file in [*theirs.glob("*.json"), theirs / "names.csv"]:
        shutil.copy(file, ours)
    do(ours, "refresh")
    assert "Gardening" not in set(assigned(ours, "topics").name)


def test_an_id_of_an_undone_fit_is_never_used_again(tmp_path):
    table = messages({"billing": 40, "shipping": 40})
    project = start(tmp_path, table, "topics --text text --k 2")
    do(project, "refresh")
    for theme, next_command in ("gardening", "rollback"), ("guitar", "status"):
        save(project, pd.concat([table, messages({theme: 30}, first_id=500)]))
        do(project, "refresh --vars '{a_topics: {k: 3}}'", next_command)
    assert sorted(themes_by_id(project, "topics")) == [1, 2, 4]


@pytest.mark.parametrize("is_cloned", [False, True])
def test_clusters_keep_their_names_from_kg_to_lb(tmp_path, is_cloned):
    weights = [mean + offset / 10 for mean in (10, 22, 48) for offset in range(-15, 15)]
    table = pd.DataFrame({"id": range(90), "weight": weights})
    project = start(tmp_path / "a", table, "clusters --features weight --k 3")
    name = dict(enumerate(["Light", "Medium", "Heavy"], start=1))
    do(project, "refresh")
    name_groups(project, {("clusters", number): name[number] for number in name})
    save(project, table.assign(weight=table.weight * 2.2046))
    project = clone(project, tmp_path / "b") if is_cloned else project
    do(project, "refresh")
    assert assigned(project, "clusters").name.tolist() == [
        n for n in name.values() for _ in range(30)
    ]


def test_banking77_and_retail_keep_their_names_in_a_clone_with_more_rows(real_data, tmp_path):
    table = pd.read_csv(real_data / "more" / "banking77.csv.gz").sample(4160, random_state=0)
    customers = pd.read_csv(real_data / "more" / "retail_customers.csv").iloc[:4160, 1:]
    table = customers.assign(id=range(4160), text=table.text.to_numpy())
    features = ",".join(customers)
    models = "topics --text text --k 20", f"clusters --features {features} --k 6"
    project = start(tmp_path / "a", table[:4000], *models)
    do(project, "refresh")
    name_groups(project, {(kind, n): f"Name {n}" for kind in TABLES for n in range(1, 21)})
    save(project, table)
    other = clone(project, tmp_path / "b")
    do(other, "refresh")
    for kind in TABLES:
        before = assigned(project, kind).group_id.dropna().map("Name {:.0f}".format)
        kept = (assigned(other, kind).name[before.index] == before).mean()
        print(f"{kind}: {kept:.1%} keep their names")
        assert kept >= 0.9


@pytest.mark.parametrize("seed", range(2))
def test_no_sequence_of_commands_moves_an_id_or_a_name_to_another_theme(tmp_path, seed):
    choose = random.Random(seed)
    table = messages(dict.fromkeys(list(THEMES)[:3], 40))
    project = start(
        tmp_path / "0", table, "topics --text text --k 3", "clusters --features x,y --k 3"
    )
    meaning, unused = {}, list(THEMES)[3:]
    steps = ["swap", "swap", "grow", "shrink", "select", "refit", "rollback", "clone"]
    choose.shuffle(steps)
    for number, step in enumerate(["first", "grow", *steps], start=1):
        theme, command = choose.choice(sorted(set(table.theme))), "refresh"
        if step == "swap":
            new = unused.pop(choose.randrange(len(unused)))
            table = pd.concat([table[table.theme != theme], messages({new: 40}, -100 * number)])
        elif step == "shrink":
            table = table.sample(frac=0.75, random_state=number)
        elif step in ("grow", "select", "clone"):
            table = pd.concat([table, messages({theme: 35}, 100 * number)])
        save(project, table)
        if step == "clone":
            project = clone(project, tmp_path / str(number))
            do(project, "refresh")
            save(project, table := table[1:])
        options = {"select": " --select a_topic_fit --select a_clusters", "refit": " --refit"}
        do(project, "rollback" if step == "rollback" else command + options.get(step, ""))

        for kind, assignments in TABLES.items():
            found = assigned(project, kind)
            assert found.group_id.notna().all()
            assert len(found) == value(project, f"select count(*) from {assignments}")
            for group_id, planted in themes_by_id(project, kind).items():
                assert meaning.setdefault((kind, group_id), planted) == planted, (step, kind)
            named = found[found.name.isin([name.title() for name in THEMES])]
            assert (named.name == named.theme.str.title()).all(), (step, kind)
        name_groups(project, {key: planted.title() for key, planted in meaning.items()})
    assert len(named) > len(found) / 2
    assert rows(project, "from sortyard_fits")
