"""The chapter of a multi-label classifier."""

from itertools import groupby

from sortyard.store.catalog import Catalog
from sortyard.views.report import charts
from sortyard.views.report.charts import BLUE, GRAY, ORANGE, category, chart, number, tips
from sortyard.views.report.parts import Chapter, Chart, Row, Section, Table

SHOWN_LABELS = 25
SHOWN_TERMS = 8

_METRICS = {"micro_f1": "Micro-F1", "macro_f1": "Macro-F1", "precision_at_1": "Precision at 1"}


def chapter(catalog: Catalog, name: str) -> Chapter:
    by_label = catalog.rows(
        f"{name}_scores_by_label",
        f"""
        from {{}} where split = 'test' and document_count > 0
        order by document_count desc, label limit {SHOWN_LABELS}
        """,
    )
    if not catalog.table(f"{name}_label_scores"):
        return Chapter(name, name)
    sections = [
        _comparison(catalog, name),
        _learning(catalog, name),
        _by_label(name, by_label),
        _terms(catalog, name, by_label),
        _showcase(catalog, name),
    ]
    return Chapter.of(f"{name}_labels", f"Labels: {name}", sections)


def _comparison(catalog: Catalog, name: str) -> Section | None:
    # A study with several classifiers has one table that compares them.
    table = f"{name}_classifier_scores"
    scores = catalog.rows(table, "from {} where split = 'test' order by value desc")
    if not scores:
        table = f"{name}_label_scores"
        scores = catalog.rows(
            table,
            """
            select unnest(['classifier', 'baseline']) as classifier, metric,
                unnest([value, baseline_value]) as value
            from {} where split = 'test' order by value desc
            """,
        )
    micro = {row["classifier"]: row["value"] for row in scores if row["metric"] == "micro_f1"}
    if not micro:
        return None
    figures = []
    for metric, title in _METRICS.items():
        rows = [
            row | {"color_hex": GRAY if classifier == "baseline" else BLUE}
            for classifier in micro
            for row in scores
            if (row["classifier"], row["metric"]) == (classifier, metric)
        ]
        figures.append(charts.bars(rows, "classifier", "value", ".3f", title))
    best = next(classifier for classifier in micro if classifier != "baseline")
    subject = "the classifier" if best == "classifier" else f"“{best}”, the best classifier,"
    return Section(
        "Against the baseline",
        f"On the test split, {subject} reaches a micro-F1 of {micro[best]:.3f}. Always predicting "
        f"the commonest labels gives {micro['baseline']:.3f}.",
        [table],
        figures,
        columns=3,
    )


def _learning(catalog: Catalog, name: str) -> Section | None:
    table = f"{name}_classifier_epochs"
    epochs = catalog.rows(table, "from {} order by classifier, epoch")
    if not epochs:
        table = f"{name}_label_epochs"
        epochs = catalog.rows(table, "select 'network' as classifier, * from {} order by epoch")
    if not epochs:
        return _splits(catalog, name)
    figures, chosen = [], []
    for classifier, group in groupby(epochs, lambda row: row["classifier"]):
        rows = list(group)
        chosen += [f"{next(row['epoch'] for row in rows if row['is_chosen'])} for “{classifier}”"]
        for metric, title in ("loss", "loss"), ("micro_f1", "micro-F1"):
            curve = [row for row in rows if row["metric"] == metric]
            figures.append(_learning_curve(curve, f"{classifier}: {title}"))
    finding = f"Devtest chose the epoch (dashed): {', '.join(chosen)}."
    return Section("Learning curves", finding, [table], figures, columns=2)


def _learning_curve(rows: list[Row], caption: str) -> Chart:
    epoch = number("epoch", "Epoch", "d", zero=False, nice=False, padding=8)
    epoch["axis"]["tickMinStep"] = 1
    color = category(
        "split",
        scale={"domain": ["train", "devtest"], "range": [GRAY, BLUE]},
        legend={"orient": "top"},
    )
    layers = [
        {
            "transform": [{"filter": "datum.is_chosen"}],
            "mark": {"type": "rule", "color": ORANGE, "strokeDash": [4, 3]},
        },
        {
            "mark": {"type": "line", "point": True},
            "encoding": {
                "y": number("value", None, zero=False),
                "color": color,
                "tooltip": tips(epoch="d", split=None, value=".4f"),
            },
        },
    ]
    return chart(rows, caption, 180, encoding={"x": epoch}, layer=layers)


def _splits(catalog: Catalog, name: str) -> Section | None:
    table = f"{name}_label_scores"
    order = "list_position(['train', 'devtest', 'test'], split)"
    rows = catalog.rows(table, f"from {{}} where metric = 'micro_f1' order by {order}")
    if not rows:
        return None
    found = ", ".join(f"{row['value']:.3f} on {row['split']}" for row in rows)
    return Section(
        "Learning",
        f"This fit has no epochs to draw. Its micro-F1 is {found}; only rows that it has not "
        "seen say what to expect of new ones.",
        [table],
        [charts.bars(rows, "split", "value", ".3f", "Micro-F1 by split")],
        columns=2,
    )


def _by_label(name: str, rows: list[Row]) -> Section | None:
    if not rows:
        return None
    best, worst = max(rows, key=lambda row: row["f1"]), min(rows, key=lambda row: row["f1"])
    rate = number("value", None, ".0%", domain=[0, 1])
    measure = category("key", scale={"range": [BLUE, ORANGE]}, legend={"orient": "top"})
    layers = [
        {
            "mark": {"type": "rule", "color": GRAY},
            "encoding": {"x": rate | {"field": "precision"}, "x2": {"field": "recall"}},
        },
        {
            "transform": [{"fold": ["precision", "recall"]}],
            "mark": {"type": "circle", "size": 70, "opacity": 1},
            "encoding": {"x": rate, "color": measure},
        },
    ]
    encoding = {
        "y": category("label"),
        "tooltip": tips(label=None, document_count=",d", precision=".1%", recall=".1%"),
    }
    return Section(
        "Precision and recall by label",
        f"Of the {len(rows)} commonest labels in the test split, “{best['label']}” is found best "
        f"(F1 {best['f1']:.2f}) and “{worst['label']}” worst ({worst['f1']:.2f}).",
        [f"{name}_scores_by_label"],
        [chart(rows, "Commonest first", {"step": 19}, encoding=encoding, layer=layers)],
    )


def _terms(catalog: Catalog, name: str, by_label: list[Row]) -> Section | None:
    found = catalog.rows(
        f"{name}_label_terms",
        f"""
        select label, list(term order by term_rank) as terms
        from {{}} where term_rank <= {SHOWN_TERMS} group by label order by label
        """,
    )
    terms = {row["label"]: row["terms"] for row in found}
    shown = [row["label"] for row in by_label if row["label"] in terms] or list(terms)[
        :SHOWN_LABELS
    ]
    if not shown:
        return None
    return Section(
        "The terms behind each label",
        f"These terms raise each label's odds the most, as “{terms[shown[0]][0]}” does for "
        f"“{shown[0]}”.",
        [f"{name}_label_terms"],
        [
            Table(
                ["Label", "Terms, strongest first"],
                [(label, ", ".join(terms[label])) for label in shown],
            )
        ],
    )


def _showcase(catalog: Catalog, name: str) -> Section | None:
    rows = catalog.rows(f"{name}_label_showcase")
    if not rows:
        return None
    right = [(row["excerpt"], row["actual_labels"]) for row in rows if row["is_right"]]
    wrong = [
        (row["excerpt"], row["predicted_labels"], row["actual_labels"])
        for row in rows
        if not row["is_right"]
    ]
    tables = [
        Table(["Text", "Labels"], right, "Exactly right"),
        Table(["Text", "Predicted", "Actual"], wrong, "Wholly wrong"),
    ]
    return Section(
        "Right and wrong",
        f"From the test split: {len(right)} documents whose labels were predicted exactly, and "
        f"{len(wrong)} for which every predicted label was wrong.",
        [f"{name}_label_showcase"],
        [table for table in tables if table.rows],
    )
