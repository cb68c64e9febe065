"""The chapter of a topic model: what people write about, and what is rising."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import jinja2

from sortyard.dbt.project import PACKAGE
from sortyard.store.catalog import Catalog
from sortyard.views.report import charts, topic_diagnostics
from sortyard.views.report.charts import BLUE, ORANGE, category, chart, number, tips
from sortyard.views.report.parts import (
    Chapter,
    Chart,
    Flags,
    Link,
    Passage,
    Row,
    Section,
    Share,
    Slider,
    Table,
    TopicView,
    Trend,
    counted,
    document_name,
    listed,
    percent,
)

SHOWN_TERMS = 15
# Below this a term has no visible bar, and is in the topic only through its prior.
LEAST_PROBABILITY = 0.0001
SHOWN_PERIODS, LEAST_UNFINISHED = 26, 30
OVERLAP = 0.7
# So that the file stays small, the topic models share these among them.
MOST_DETAILED_TOPICS, MOST_CHARACTERS = 200, 1_000_000


@dataclass(frozen=True)
class TopicTables:
    """Where a study keeps, under its own names, what the chapter reads."""

    terms: str
    typical: str
    noun: str = "document"
    size: str = "document_count"
    term_columns: str = "term"
    term_noun: str = "term"
    document_columns: str = "*"


def chapter(catalog: Catalog, name: str, own: TopicTables | None = None) -> Chapter | None:
    tables = own or TopicTables(f"{name}_topic_terms", f"{name}_typical_documents")
    query = f"""
        select *, {tables.size} as size, size / greatest(sum(size) over (), 1) as share
        from {{}} order by size desc, topic_id
    """
    if not (topics := catalog.rows(f"{name}_topics", query)):
        return None
    movers = catalog.rows(
        f"{name}_topic_movers", "from {} order by recent_share - earlier_share desc"
    )
    trends = catalog.rows(
        f"{name}_topic_trends",
        f"""
        select strftime(period_start, '%Y-%m-%d') as start, topic_id, period, document_count,
            document_share, is_complete
        from {{}}
        -- A period that has only begun is shown once it says something.
        where period_start in (
            select period_start from {{}} group by all
            having bool_or(is_complete) or sum(document_count) >= {LEAST_UNFINISHED}
            order by all desc limit {SHOWN_PERIODS}
        )
        order by period_start
        """,
    )
    largest, noun = topics[0], tables.noun
    finding = (
        f"{counted(sum(topic['size'] for topic in topics), noun)} fall into "
        f"{counted(len(topics), 'topic')}. "
        f"The largest, “{largest['topic_name']}”, has {percent(largest['share'])} of them."
    )
    if risers := [f"“{mover['topic_name']}”" for mover in movers if mover["is_rising"]]:
        finding += f" {listed(risers[:3])} {'is' if len(risers) == 1 else 'are'} rising."
    return Chapter(
        f"{name}_topics",
        f"Topics: {name}",
        finding,
        [
            _list(name, noun, topics, movers, trends),
            _rising(name, noun, movers),
            _one_topic(catalog, name, tables, topics, trends),
        ],
        topic_diagnostics.sections(catalog, name, noun, topics),
        catalog.without_result(f"{name}_topic_mixtures"),
    )


def _link(name: str, topic: Row) -> Link:
    return Link(topic["topic_name"], f"{name}_topics/{topic['topic_id']}")


def _list(name: str, noun: str, topics: list[Row], movers: list[Row], trends: list[Row]) -> Section:
    shares, moves = defaultdict(list), {mover["topic_id"]: mover for mover in movers}
    for row in trends:
        shares[row["topic_id"]].append(row["document_share"])

    def trend(topic: Row) -> Trend:
        move = moves[topic["topic_id"]]
        word = "rising" if move["is_rising"] else "falling" if move["is_falling"] else ""
        return Trend(
            shares[topic["topic_id"]],
            word,
            (move["recent_share"] or 0) - (move["earlier_share"] or 0),
        )

    def flags(topic: Row) -> Flags:
        overlaps = (topic.get("nearest_similarity") or 0) >= OVERLAP
        return Flags(
            ["likely junk"] * bool(topic.get("is_likely_junk"))
            + [f"overlaps topic {topic.get('nearest_topic_id')}"] * overlaps
        )

    columns: dict[str, list[Any]] = {
        "Id": [topic["topic_id"] for topic in topics],
        "Topic": [_link(name, topic) for topic in topics],
        f"{noun.capitalize()}s": [topic["size"] for topic in topics],
        "Share": [Share(topic["share"], topics[0]["share"]) for topic in topics],
    }
    note = (
        f"Each {noun} is counted once, under its main topic. Choose a topic to "
        "read it, or a heading to sort."
    )
    if moves:
        columns["Trend"] = list(map(trend, topics))
        if trends:
            periods = counted(len({row["start"] for row in trends}), trends[0]["period"])
            note += f" The trend is its share over the last {periods}."
    if any(flags(topic).texts for topic in topics):
        columns["Flags"] = list(map(flags, topics))
        note += " A topic that overlaps another could be merged with it, and junk could be dropped."
    table = Table(list(columns), list(zip(*columns.values(), strict=True)), is_sortable=True)
    return Section("The topics", "", [f"{name}_topics"], [table], note=note)


def _rising(name: str, noun: str, movers: list[Row]) -> Section | None:
    if not movers or movers[0]["recent_share"] is None:
        return None
    when = f"the {movers[0]['period']} up to {movers[0]['recent_until']:%Y-%m-%d}"
    moved = [mover for mover in movers if mover["is_rising"] or mover["is_falling"]]
    rows = [
        (
            _link(name, m),
            "rising" if m["is_rising"] else "falling",
            percent(m["earlier_share"]),
            percent(m["recent_share"]),
            m["recent_count"],
        )
        for m in moved
    ]
    table = Table(["Topic", "Is", "Share before", "Share now", f"{noun.capitalize()}s now"], rows)
    rising = sum(mover["is_rising"] for mover in moved)
    finding = (
        f"In {when}, {counted(rising, 'topic')} rose and {len(moved) - rising or 'none'} "
        "fell by more than chance explains."
    )
    if not moved:
        finding = f"In {when}, no topic's share changed by more than chance explains."
    note = f"That {movers[0]['period']} is compared with up to eight before it."
    return Section(
        "What is rising", finding, [f"{name}_topic_movers"], [table] * bool(rows), note=note
    )


def _one_topic(
    catalog: Catalog, name: str, tables: TopicTables, topics: list[Row], trends: list[Row]
) -> Section:
    models = sum(model["kind"] == "topics" for model in catalog.models.values())
    detailed = {topic["topic_id"] for topic in topics[: max(MOST_DETAILED_TOPICS // models, 20)]}
    documents = _documents(catalog, name, tables, detailed, MOST_CHARACTERS // models)
    members: dict[int | None, list[int]] = defaultdict(list)
    for row in catalog.rows(f"{name}_topic_merges", "from {} order by fitted_id"):
        members[row["topic_id"]].append(row["fitted_id"])
    views = [
        {
            "id": topic["topic_id"],
            "name": topic["topic_name"],
            "members": members[topic["topic_id"]] or [topic["topic_id"]],
            "summary": f"{counted(topic['size'], tables.noun)}, {percent(topic['share'])} of all."
            + f" Too small to be shown in full here: {topic['top_terms']}."
            * (topic["topic_id"] not in detailed),
            "documents": Table([f"Its most typical {tables.noun}s"], documents[topic["topic_id"]]),
        }
        for topic in topics
    ]
    weight = catalog.settings(f"{name}_topics")["relevance_lambda"]
    figures = [_terms(catalog, tables, detailed, weight)]
    if trends:
        figures.append(_trend([row for row in trends if row["topic_id"] in detailed], tables.noun))
    view = TopicView(f"{name}_topics", views, members[None], figures)
    return Section("One topic", "", [tables.terms, tables.typical], [view])


def _documents(
    catalog: Catalog, name: str, tables: TopicTables, detailed: set[int], characters: int
) -> dict[int, list[tuple[Passage]]]:
    key = catalog.origin(f"{name}_topics").get("key_name", "document_id")
    rows = catalog.rows(
        tables.typical,
        f"select {tables.document_columns} from {{}} order by topic_id, document_rank",
    )
    documents = defaultdict(list)
    spent = 0
    for row in sorted(rows, key=lambda row: row["document_rank"]):
        whole = row.get("passage") or ""
        if row["topic_id"] in detailed and (spent := spent + len(whole) + 300) < characters:
            heading = document_name(row.get(key), row.get("title"))
            documents[row["topic_id"]].append((Passage(heading, row.get("excerpt") or "", whole),))
    return documents


def _trend(rows: list[Row], noun: str) -> Chart:
    period = rows[0]["period"]
    return chart(
        [
            {
                "topic_id": r["topic_id"],
                period: r["start"],
                "share": r["document_share"],
                f"{noun}s": r["document_count"],
            }
            for r in rows
        ],
        f"Its share of each {period}'s {noun}s"
        + f". The last {period} is not over" * (not rows[-1]["is_complete"]),
        150,
        params=[{"name": "topic", "value": 0}],
        transform=[{"filter": "datum.topic_id == topic"}],
        mark={"type": "bar", "color": BLUE},
        encoding={
            "x": category(
                period,
                axis={
                    "labelAngle": 0,
                    "labelOverlap": "greedy",
                    "labelSeparation": 12,
                    "labelFlush": True,
                },
            ),
            "y": number("share", None, "~%"),
            "tooltip": tips(**{period: None, "share": ".1%", f"{noun}s": ",d"}),
        },
    )


def _terms(catalog: Catalog, tables: TopicTables, detailed: set[int], weight: float) -> Chart:
    """Holds each term that leads its topic at some step of the slider, which only sorts them."""
    macros = (PACKAGE / "macros" / "topics" / "topic_terms.sql").read_text("utf-8")
    formula = vars(jinja2.Template(macros).module)["relevance"]
    rows = catalog.rows(
        tables.terms,
        f"""
        with terms as (
            select topic_id, {tables.term_columns}, probability, overall_probability
            from {{}} where probability >= {LEAST_PROBABILITY} and topic_id in {sorted(detailed)}
        ),
        leaders as (
            select topic_id, unnest(max_by(
                term, {formula("step / 10")}, {SHOWN_TERMS}
            )) as term
            from terms, range(11) as steps (step)
            group by topic_id, step
        )
        from terms semi join leaders using (topic_id, term) order by topic_id, term
        """,
    )
    relevance = formula("weight", "datum.probability", "datum.overall_probability")
    shares = [
        tips(**{field: ".2%"})[0] | {"title": title}
        for field, title in (
            ("probability", "share here"),
            ("overall_probability", "share overall"),
        )
    ]
    has_colors = bool(rows) and "color_hex" in rows[0]
    own = {"type": "bar", **(charts.OUTLINE if has_colors else {"color": ORANGE})}
    return chart(
        rows,
        f"Its leading {tables.term_noun}s. The blue tick is each one's share in all {tables.noun}s",
        {"step": 21},
        slider=Slider("weight", "Sort by: distinctive", weight, 1, 0.1, "frequent"),
        params=[{"name": "topic", "value": 0}, {"name": "weight", "value": 1}],
        transform=[
            {"filter": "datum.topic_id == topic"},
            {"calculate": relevance.replace("ln(", "log("), "as": "relevance"},
            {
                "window": [{"op": "row_number", "as": "rank"}],
                "sort": [{"field": "relevance", "order": "descending"}],
            },
            {"filter": f"datum.rank <= {SHOWN_TERMS}"},
        ],
        encoding={
            "y": category("term", sort={"field": "rank", "op": "min"}),
            "tooltip": [tips(term=None)[0] | {"title": tables.term_noun}, *shares],
        },
        layer=[
            {
                "mark": own,
                "encoding": {
                    "x": number("probability", "Share of the topic", "~%"),
                    **({"fill": charts.OWN_COLOR} if has_colors else {}),
                },
            },
            {
                "mark": {"type": "tick", "color": BLUE, "thickness": 2, "opacity": 1},
                "encoding": {"x": {"field": "overall_probability", "type": "quantitative"}},
            },
        ],
    )
