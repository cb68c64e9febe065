"""The chapter of a k-means model: who is in each segment, and who has moved."""

from collections import defaultdict

from sortyard.store.catalog import Catalog
from sortyard.views.report import cluster_diagnostics
from sortyard.views.report.charts import category, chart
from sortyard.views.report.parts import Chapter, Row, Section, Table, amount, counted, percent

MOST_SEGMENTS, MOST_MOVES, MOST_OUTCOMES = 40, 15, 8
# A category is listed if this share of a segment, or of all rows, has it.
LEAST_CATEGORY_SHARE = 0.1


def chapter(catalog: Catalog, name: str, noun: str = "row") -> Chapter | None:
    if not (clusters := by_size(catalog, name)):
        return None
    largest = clusters[0]
    described = f" ({largest['description']})" if largest.get("description") else ""
    finding = (
        f"{counted(sum(cluster['member_count'] for cluster in clusters), noun)} fall "
        f"into {len(clusters)} segments. "
        f"The largest, {largest['cluster_name']}{described}, has "
        f"{percent(largest['share'])} of them."
    )
    if match := _match(catalog, name, noun):
        finding += f" {match}"
    return Chapter(
        f"{name}_clusters",
        f"Segments: {name}",
        finding,
        [
            _segments(catalog, name, noun, clusters),
            _movements(catalog, name, noun),
            _outcomes(catalog, name, noun),
        ],
        cluster_diagnostics.sections(catalog, name, len(clusters)),
        catalog.without_result(f"{name}_cluster_assignments", f"{name}_assignments"),
    )


def by_size(catalog: Catalog, name: str) -> list[Row]:
    query = "select *, member_count / greatest(sum(member_count) over (), 1) as share from {}"
    return catalog.rows(f"{name}_clusters", f"{query} order by member_count desc, cluster_id")


def _segments(catalog: Catalog, name: str, noun: str, clusters: list[Row]) -> Section:
    profiles = defaultdict(list)
    for row in catalog.rows(f"{name}_cluster_profiles"):
        if row["median"] is not None:
            middle = f"{amount(row['lower_quartile'])} to {amount(row['upper_quartile'])}"
            profiles[row["cluster_id"]].append(
                (row["feature"], amount(row["median"]), middle, amount(row["overall_median"]))
            )
        elif max(row["share"] or 0, row["overall_share"] or 0) >= LEAST_CATEGORY_SHARE:
            profiles[row["cluster_id"]].append(
                (row["feature"], percent(row["share"] or 0), "", percent(row["overall_share"]))
            )
    cards = [
        Table(
            ["", "Typical", "Middle half", f"All {noun}s"],
            profiles[cluster["cluster_id"]],
            f"{cluster['cluster_name']}: "
            f"{cluster.get('description') or cluster.get('distinguishing_features', '')}",
            lines=[f"{counted(cluster['member_count'], noun)}, {percent(cluster['share'])} of all"],
        )
        for cluster in clusters[:MOST_SEGMENTS]
    ]
    remarks = catalog.remarks(f"{name}_clusters")
    if len(clusters) > MOST_SEGMENTS:
        remarks.append(f"These are the {MOST_SEGMENTS} largest.")
    note = (
        f"Half of a segment's {noun}s lie below its typical value, and half within the range "
        f"beside it. The last column is the typical value of all {noun}s, to compare with."
    )
    return Section(
        "The segments",
        " ".join(remarks),
        [f"{name}_clusters", f"{name}_cluster_profiles"],
        cards,
        2,
        note * bool(profiles),
    )


def _movements(catalog: Catalog, name: str, noun: str) -> Section | None:
    table = f"{name}_cluster_movements"
    moves = catalog.rows(table, "from {} order by row_count desc, from_cluster_id, to_cluster_id")
    if not any(move["from_cluster_id"] for move in moves):
        return None
    moved = [move for move in moves if move["from_cluster_id"] != move["to_cluster_id"]]
    came, went = (
        sum(m["row_count"] for m in moved if m[f"{side}_cluster_id"] is None)
        for side in ("from", "to")
    )
    changed = sum(move["row_count"] for move in moved) - came - went
    rows = [
        (m["from_cluster_name"] or "(new)", m["to_cluster_name"] or "(gone)", m["row_count"])
        for m in moved[:MOST_MOVES]
    ]
    return Section(
        "Who has moved",
        f"At the last refresh that changed anything, {counted(changed, noun)} changed "
        f"segment, {came:,} came and {went:,} went.",
        [table],
        [Table(["From", "To", f"{noun.capitalize()}s"], rows, "The largest moves")],
        2,
    )


def _match(catalog: Catalog, name: str, noun: str) -> str:
    """With its baseline, since a common outcome is easy to guess without any segments."""
    query = """
        with cells as (from {} where outcome is not null),
        segments as (select max(row_count) as most from cells group by cluster_id),
        outcomes as (select sum(row_count) as size from cells group by outcome)
        select
            (select sum(most) from segments) / sum(size) as share,
            max(size) / sum(size) as baseline
        from outcomes having count(*) > 0
    """
    for row in catalog.rows(f"{name}_cluster_outcomes", query):
        outcome = catalog.settings(f"{name}_clusters")["outcome"]
        return (
            f"Guessing “{outcome}” from the segment is right for {percent(row['share'])} of the "
            f"{noun}s, against {percent(row['baseline'])} without it."
        )
    return ""


def _outcomes(catalog: Catalog, name: str, noun: str) -> Section | None:
    cells = catalog.rows(
        f"{name}_cluster_outcomes",
        f"""
        with cells as (select * replace (coalesce(outcome, '(none)') as outcome) from {{}})
        from cells where outcome in (
            select outcome from cells group by all order by sum(row_count) desc
            limit {MOST_OUTCOMES}
        )
        order by cluster_id, outcome
        """,
    )
    query = "select value from {} where metric = 'adjusted_rand' and value is not null"
    agreement = catalog.rows(f"{name}_cluster_scores", query)
    if not cells or not agreement:
        return None
    outcome = catalog.settings(f"{name}_clusters")["outcome"]
    is_dark = f"datum.row_count > {max(cell['row_count'] for cell in cells) / 2}"
    shade = {"field": "row_count", "type": "quantitative", "legend": None}
    layers = [
        {
            "mark": {"type": "rect", "stroke": "white"},
            "encoding": {
                "color": shade | {"scale": {"range": ["#eaf1f8", "#1f4e80"], "zero": True}}
            },
        },
        {
            "mark": "text",
            "encoding": {
                "text": {"field": "row_count", "format": ",d"},
                "color": {"condition": {"test": is_dark, "value": "white"}, "value": "#20262c"},
            },
        },
    ]
    across = {"orient": "top", "labelAngle": 0, "labelLimit": {"expr": "bandwidth('x')"}}
    encoding = {
        "x": category("outcome", axis=across, sort="ascending"),
        "y": category("cluster_name"),
    }
    return Section(
        "Against the known groups",
        f"The model never saw the column “{outcome}”. {_match(catalog, name, noun)}",
        [f"{name}_cluster_outcomes", f"{name}_cluster_scores"],
        [
            chart(
                cells,
                f"{noun.capitalize()}s by segment and {outcome}",
                {"step": 36},
                encoding=encoding,
                layer=layers,
            )
        ],
        columns=2,
        note=(
            f"On a scale where chance gives 0 and a perfect match 1, the two agree at "
            f"{agreement[0]['value']:.2f} (the adjusted Rand index)."
        ),
    )
