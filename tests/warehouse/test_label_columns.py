"""The ways in which exports hold labels. All rows are made up."""

import pytest

from made_up import messages
from sortyard.declarations.label_columns import read_labels
from sortyard.declarations.source_tables import SourceTable
from sortyard.errors import CommandError
from support import do, rows, sortyard

THEMES = ["billing", "login", "shipping"]
ADD = "add labels {} --from rows --id id --text text {}"


def table(**columns):
    return SourceTable("t", dict.fromkeys(columns, "VARCHAR"), columns, None)


@pytest.mark.parametrize(
    "values", [["billing login", "billing", "login"], ["tier_1 vip", "tier_2 new"], ["a|b", "c"]]
)
def test_what_may_be_several_labels_is_asked_about(values):
    with pytest.raises(CommandError, match="--separator"):
        read_labels(table(kind=values), ["kind"], None)


def test_labels_of_several_words_are_not():
    values = ["Card not arrived", "Card linking", "Exchange rate", "Other"]
    assert read_labels(table(kind=values), ["kind"], None) == (["kind"], {})


def test_flags_do_not_mix_with_labels():
    with pytest.raises(CommandError, match="a holds 0 or 1, and b does not"):
        read_labels(table(a=["0", "1"], b=["billing"]), ["a,b"], None)


@pytest.mark.slow
def test_each_form_gives_the_same_labels(tmp_path):
    given = messages(dict.fromkeys(THEMES, 30))
    lists = [
        [theme, "urgent"] if "please" in text else [theme]
        for theme, text in given[["theme", "text"]].values
    ]
    given = given.assign(
        printed=list(map(str, lists)),
        spaced=list(map(" ".join, lists)),
        Labels=given.theme,
        Again=[tags[1] if tags[1:] else None for tags in lists],
        **{label: [int(label in tags) for tags in lists] for label in [*THEMES, "urgent"]},
    )
    (tmp_path / "rows.csv").write_text(given.to_csv(index=False).replace("Again", "Labels"))
    forms = {
        "printed": "--labels printed",
        "spaced": "--labels spaced --separator space",
        "repeated": "--labels Labels",
        "flags": "--labels billing,login --labels shipping --labels urgent",
    }
    do(tmp_path, "init .", "load rows.csv", *(ADD.format(*form) for form in forms.items()))
    do(tmp_path, "refresh")
    for name in forms:
        query = f"select labels from main_intermediate.{name}_label_examples order by document_id"
        assert [found for (found,) in rows(tmp_path, query)] == lists


def test_add_refuses_a_repeated_option_and_text_that_is_no_category(tmp_path):
    messages({"billing": 30}).to_csv(tmp_path / "rows.csv", index=False)
    do(tmp_path, "init .", "load rows.csv")
    add = ["add", "clusters", "a", "--from=rows", "--id=id", "--features=x,text"]
    assert "those are no categories" in sortyard(tmp_path, *add, ok=False)
    assert "--features is given twice" in sortyard(tmp_path, *add, "--features=y", ok=False)
