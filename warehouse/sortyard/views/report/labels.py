"""The chapter of a classifier: how far to trust it, and what would make it better."""

from sortyard.store.catalog import Catalog
from sortyard.views.report import label_diagnostics
from sortyard.views.report.label_diagnostics import passage
from sortyard.views.report.parts import (
    Chapter,
    Passage,
    Row,
    Section,
    Share,
    Table,
    counted,
    percent,
)

SHOWN_LABELS, SHOWN_TERMS, SHOWN_ROWS = 80, 5, 10
SHOWN_LIMITS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
USUAL_LIMIT = 0.9


def chapter(catalog: Catalog, name: str) -> Chapter | None:
    if not catalog.table(f"{name}_label_scores"):
        return None
    scores = {
        row["metric"]: row
        for row in catalog.rows(f"{name}_label_scores", "from {} where split = 'test'")
    }
    is_single = bool(catalog.settings(f"{name}_labels").get("single_label"))
    finding = "There are no test documents, so how often it is right is not known."
    if top := scores.get("precision_at_1"):
        finding = (
            f"The model's {'' if is_single else 'likeliest '}label is right for "
            f"{percent(top['value'])} of the test documents, "
            "which it never learned from. Always giving the commonest label would be right "
            f"for {percent(top['baseline_value'])}."
        )
    return Chapter(
        f"{name}_labels",
        f"Labels: {name}",
        finding,
        [
            _overall(catalog, name, {} if is_single else scores),
            _routing(catalog, name),
            _confusions(catalog, name),
            _queue(catalog, name),
            _by_label(catalog, name),
        ],
        label_diagnostics.sections(catalog, name),
        _without_label(catalog, name),
    )


def _without_label(catalog: Catalog, name: str) -> dict[str, int]:
    """By status, and as `unsure` where the model could read a document and chose no label."""
    query = """
        select if(status = 'ok', 'unsure', status) as reason, count(*) as size from {}
        where predicted_labels is null group by all order by all
    """
    return {row["reason"]: row["size"] for row in catalog.rows(f"{name}_label_assignments", query)}


def _overall(catalog: Catalog, name: str, scores: dict[str, Row]) -> Section | None:
    table = f"{name}_label_assignments"
    query = (
        "select count(*) as size, count(*) - count(predicted_labels) as "
        "lacking from {} having size > 0"
    )
    for row in catalog.rows(table, query):
        finding = (
            f"Of {counted(row['size'], 'document')}, {row['lacking']:,} get no label."
            if row["lacking"]
            else f"Each of the {counted(row['size'], 'document')} gets a label."
        )
        if scores:
            finding += (
                " A document can have several. In the test, "
                f"{percent(scores['micro_precision']['value'])} of the labels "
                "that it gave were right, and it found "
                f"{percent(scores['micro_recall']['value'])} of the true ones."
            )
        return Section(
            "What it labels",
            finding,
            [table, f"{name}_label_scores"],
            [],
            note=" ".join(catalog.remarks(f"{name}_labels")),
        )
    return None


def _routing(catalog: Catalog, name: str) -> Section | None:
    table = f"{name}_label_coverage"
    rows = [
        row
        for row in catalog.rows(table)
        if row["min_probability"] in SHOWN_LIMITS and row["document_count"]
    ]
    if not rows:
        return None
    usual = [row for row in rows if row["min_probability"] <= USUAL_LIMIT][-1]
    cells = [
        (
            f"{row['min_probability']:.0%} or more" if row["min_probability"] else "any",
            Share(row["document_share"]),
            Share(row["accuracy"]),
        )
        for row in rows
    ]
    return Section(
        "How much can be routed",
        f"If you act only where it is at least {usual['min_probability']:.0%} sure, it handles "
        f"{percent(usual['document_share'])} of the documents, "
        f"and {percent(usual['accuracy'])} of those get a right label. A person decides the rest.",
        [table],
        [Table(["How sure it is", "Documents handled", "Of those, right"], cells)],
        2,
        f"Measured on {counted(rows[0]['document_count'], 'document')} that it did not learn "
        "from. Those include more than the test documents, so the first line can differ a little "
        "from the score above.",
    )


def _confusions(catalog: Catalog, name: str) -> Section | None:
    table = f"{name}_label_confusions"
    query = f"""
        select actual_label, predicted_label, document_count from {{}}
        where split = 'test' and actual_label <> predicted_label
        order by document_count desc, 1, 2 limit {SHOWN_ROWS}
    """
    if not (rows := catalog.rows(table, query)):
        return None
    return Section(
        "What it confuses",
        f"Its commonest mistake is to take “{rows[0]['actual_label']}” for "
        f"“{rows[0]['predicted_label']}”.",
        [table],
        [
            Table(
                ["True label", "Taken for", "Test documents"], [tuple(row.values()) for row in rows]
            )
        ],
        note="Two labels that are often confused may need clearer rules, or could be one.",
    )


def _queue(catalog: Catalog, name: str) -> Section | None:
    table = f"{name}_label_queue"
    query = (
        f"from {{}} qualify row_number() over (partition by reason order by queue_rank) "
        f"<= {SHOWN_ROWS} order by queue_rank"
    )
    if not (rows := catalog.rows(table, query)):
        return None
    unsure = [
        (passage(row), row["suggested_label"]) for row in rows if row["reason"] == "uncertain"
    ]
    suspect = [
        (passage(row), row["actual_labels"] or "(none)", row["suggested_label"])
        for row in rows
        if row["reason"] == "suspect"
    ]
    tables = [
        Table(["Document", "Its guess"], unsure, "Unlabelled, and it would learn most from these"),
        Table(
            ["Document", "Labelled as", "It suggests"],
            suspect,
            "Labels that may be wrong or incomplete",
        ),
    ]
    return Section(
        "What to label next",
        "To improve it, give these documents their right labels in your data. The next refresh "
        "reads them.",
        [table],
        [table for table in tables if table.rows],
    )


def _by_label(catalog: Catalog, name: str) -> Section | None:
    table = f"{name}_scores_by_label"
    query = (
        f"from {{}} where split = 'test' and document_count > 0 order by document_count "
        f"desc, f1, label limit {SHOWN_LABELS}"
    )
    if not (rows := catalog.rows(table, query)):
        return None
    query = (
        f"select label, string_agg(term, ', ' order by term_rank) as terms from {{}} where "
        f"term_rank <= {SHOWN_TERMS} group by label"
    )
    terms = {row["label"]: row["terms"] for row in catalog.rows(f"{name}_label_terms", query)}
    cells = [
        (
            Passage(row["label"], terms.get(row["label"], "")),
            row["document_count"],
            Share(row["recall"]),
            Share(row["precision"]) if row["predicted_count"] else "",
        )
        for row in rows
    ]
    best, worst = (choose(rows, key=lambda row: row["f1"])["label"] for choose in (max, min))
    shown = f"the {len(rows)} {'commonest ' * (len(rows) == SHOWN_LABELS)}labels in the test"
    return Section(
        "Label by label",
        f"Of {shown}, it does best on “{best}” and worst on “{worst}”." * (best != worst),
        [table, f"{name}_label_terms"],
        [
            Table(
                [
                    "Label, and the words that speak for it",
                    "Test documents",
                    "Found",
                    "Right when given",
                ],
                cells,
                is_sortable=True,
            )
        ],
        note=(
            "“Found” is how many of the documents that should have a label got it. “Right when "
            "given” is how many of those that got it should have it, and is blank if none did."
        ),
    )
