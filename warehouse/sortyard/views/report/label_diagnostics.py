"""What a data scientist asks of a classifier."""

from itertools import groupby

from sortyard.store.catalog import Catalog
from sortyard.views.report import charts
from sortyard.views.report.charts import BLUE, GRAY, ORANGE, category, chart, number, tips
from sortyard.views.report.parts import Chart, Passage, Row, Section, Table, document_name

_METRICS = {
    "micro_f1": "Micro-F1",
    "macro_f1": "Macro-F1",
    "precision_at_1": "Likeliest label is right",
}
_F1 = (
    "F1 runs from 0 to 1, and is high only if most given labels are right and most true ones are "
    "found. Micro-F1 counts every document alike, and macro-F1 every label, however rare."
)
_SPLITS = (
    "The labelled documents are split in three. It learned from “train”, was tuned on “devtest”, "
    "and never saw “test”."
)


def sections(catalog: Catalog, name: str) -> list[Section | None]:
    return [_comparison(catalog, name), _learning(catalog, name), _showcase(catalog, name)]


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
        figures.append(charts.bars(rows, "classifier", "value", ".3f", title, domain=[0, 1]))
    best = next(classifier for classifier in micro if classifier != "baseline")
    subject = "the classifier" if len(micro) == 2 else f"“{best}”, the best classifier,"
    return Section(
        "Against the baseline",
        f"On the test documents, {subject} reaches a micro-F1 of "
        f"{micro[best]:.3f}. Always predicting "
        f"the commonest labels gives {micro['baseline']:.3f}.",
        [table],
        figures,
        columns=3,
        note=_F1,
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
    finding = f"An epoch is one pass over the examples. The best (dashed) was {', '.join(chosen)}."
    return Section("Learning curves", finding, [table], figures, 2, _SPLITS)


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
        "Seen and unseen documents",
        f"Its micro-F1 is {found}. Only documents that it has not seen say what to expect.",
        [table],
        [charts.bars(rows, "split", "value", ".3f", "Micro-F1", domain=[0, 1])],
        columns=2,
        note=_SPLITS,
    )


def _showcase(catalog: Catalog, name: str) -> Section | None:
    rows = catalog.rows(f"{name}_label_showcase")
    if not rows:
        return None
    right = [(passage(row), row["actual_labels"]) for row in rows if row["is_right"]]
    wrong = [
        (passage(row), row["predicted_labels"], row["actual_labels"])
        for row in rows
        if not row["is_right"]
    ]
    tables = [
        Table(["Text", "Labels"], right, "Examples that it got exactly right"),
        Table(["Text", "Given", "True"], wrong, "Examples that it got wholly wrong"),
    ]
    return Section(
        "Examples",
        "A few are picked from each kind, however rare it is, so these lists do not say how often "
        "the model is right.",
        [f"{name}_label_showcase"],
        [table for table in tables if table.rows],
    )


def passage(row: Row) -> Passage:
    """Of a row that starts with its key."""
    return Passage(document_name(next(iter(row.values())), row.get("title")), row["excerpt"] or "")
