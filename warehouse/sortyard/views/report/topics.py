"""The chapter of a topic model."""

import json
from dataclasses import dataclass
from itertools import groupby

import jinja2

from sortyard.dbt.project import PACKAGE
from sortyard.store.catalog import Catalog
from sortyard.views.report import charts
from sortyard.views.report.charts import BLUE, ORANGE, category, chart, number, tips
from sortyard.views.report.parts import Chapter, Chart, Choice, Row, Section, Slider, Table, counted

SHOWN_TERMS = 15
# Below this a term has no visible bar, and is in the topic only through its prior.
LEAST_PROBABILITY = 0.0001
SHOWN_DOCUMENTS = 5
MOST_HISTOGRAMS = 60

_CAPTIONS = {
    "perplexity": "Held-out perplexity: lower is better",
    "perplexity_bound": "Perplexity's bound: lower is better",
    "npmi": "NPMI: higher is better",
    "umass_10": "UMass coherence: higher is better",
    "diversity": "Diversity: higher is better",
    "stability": "Stability across seeds: higher is better",
    "cao_juan": "Cao Juan: lower is better",
    "arun": "Arun: lower is better",
    "deveaud": "Deveaud: higher is better",
}


@dataclass(frozen=True)
class TopicTables:
    """Where a study keeps, under its own names, what the chapter reads."""

    terms: str
    typical: str
    noun: str = "document"
    size: str = "document_count"
    term_columns: str = "term"
    document: str = "excerpt"


def chapter(catalog: Catalog, name: str, own: TopicTables | None = None) -> Chapter:
    tables = own or TopicTables(f"{name}_topic_terms", f"{name}_typical_documents")
    topics = catalog.rows(
        f"{name}_topics",
        f"""
        select topic_id, topic_name, corpus_share, map_x, map_y, {tables.size} as size
        from {{}} order by corpus_share desc, topic_id
        """,
    )
    if not topics:
        return Chapter(name, name)
    sections = [
        _explorer(catalog, name, tables, topics),
        _histograms(catalog, name, tables, topics),
        _selection(catalog, name, len(topics)),
    ]
    return Chapter.of(f"{name}_topics", f"Topics: {name}", sections)


def _explorer(catalog: Catalog, name: str, tables: TopicTables, topics: list[Row]) -> Section:
    largest = topics[0]
    typical = catalog.rows(
        tables.typical,
        f"""
        select topic_id, topic_share, {tables.document} as document from {{}}
        qualify row_number() over (partition by topic_id order by topic_share desc)
            <= {SHOWN_DOCUMENTS}
        order by topic_id, topic_share desc
        """,
    )
    documents = [
        Table(
            ["Share", f"Most typical {tables.noun}s"],
            [(f"{row['topic_share']:.0%}", row["document"]) for row in rows],
            topic_id=topic_id,
        )
        for topic_id, rows in groupby(typical, lambda row: row["topic_id"])
    ]
    weight = json.loads(catalog.models[f"{name}_topics"]["settings"])["relevance_lambda"]
    options = sorted((t["topic_id"], f"{t['topic_id']}: {t['topic_name']}") for t in topics)
    return Section(
        "The topics",
        f"{counted(sum(topic['size'] for topic in topics), tables.noun)} fall into "
        f"{len(topics)} topics. The largest, “{largest['topic_name']}”, makes up "
        f"{largest['corpus_share']:.1%} of them. Choose a topic here or on the map, and lower λ "
        "to favor the terms that are rare outside it.",
        [f"{name}_topics", tables.terms, tables.typical],
        [_map(topics), _terms(catalog, tables), *documents],
        [Choice("topic", "Topic", options), Slider("weight", "Relevance λ", weight, 1, 0.1)],
        columns=2,
    )


def _map(topics: list[Row]) -> Chart:
    place = {
        axis: number(f"map_{axis}", None, zero=False, padding=24) | {"axis": None} for axis in "xy"
    }
    is_chosen = "datum.topic_id == topic"
    circles = {
        "name": "circles",
        "mark": {"type": "circle", "stroke": "white", "cursor": "pointer", "opacity": 0.4},
        "encoding": {
            "size": number("corpus_share", None, range=[0, 1800]) | {"legend": None, "axis": None},
            "color": {"condition": {"test": is_chosen, "value": ORANGE}, "value": BLUE},
            "tooltip": tips(topic_id=None, topic_name=None, corpus_share=".1%"),
        },
    }
    ids = {
        "mark": {"type": "text", "fontSize": 10, "cursor": "pointer"},
        "encoding": {"text": {"field": "map_label"}},
    }
    return chart(
        _with_labels_that_fit(topics),
        "Like topics lie close, and area shows size",
        340,
        params=[{"name": "topic", "value": 0}],
        encoding=place,
        layer=[circles, ids],
    )


def _with_labels_that_fit(topics: list[Row]) -> list[Row]:
    """Where ids would overlap, even on a phone, only the larger topic shows its own."""
    spans = {
        axis: max(topic[axis] for topic in topics) - min(topic[axis] for topic in topics)
        for axis in ("map_x", "map_y")
    }
    labelled: list[Row] = []
    for topic in topics:
        if all(
            any(abs(topic[axis] - other[axis]) > span / 22 for axis, span in spans.items())
            for other in labelled
        ):
            labelled.append(topic)
    return [t | {"map_label": t["topic_id"] if t in labelled else ""} for t in topics]


def _terms(catalog: Catalog, tables: TopicTables) -> Chart:
    """Holds each term that leads its topic at some step of the slider, which only sorts them."""
    macros = (PACKAGE / "macros" / "topics" / "topic_terms.sql").read_text("utf-8")
    formula = vars(jinja2.Template(macros).module)["relevance"]
    rows = catalog.rows(
        tables.terms,
        f"""
        with terms as (
            select topic_id, {tables.term_columns}, probability, overall_probability
            from {{}} where probability >= {LEAST_PROBABILITY}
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
    has_colors = bool(rows) and "color_hex" in rows[0]
    own = {"type": "bar", **(charts.OUTLINE if has_colors else {"color": ORANGE})}
    return chart(
        rows,
        "Its most relevant terms; the tick is a term's share overall",
        {"step": 21},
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
            "tooltip": tips(term=None, probability=".2%", overall_probability=".2%"),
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


def _histograms(
    catalog: Catalog, name: str, tables: TopicTables, topics: list[Row]
) -> Section | None:
    bins = catalog.rows(f"{name}_topic_histogram", "from {} order by topic_id, share_from")
    if not bins:
        return None
    titles = {
        t["topic_id"]: f"{t['topic_id']}: {t['topic_name']}" for t in topics[:MOST_HISTOGRAMS]
    }
    leading = {
        row["topic_id"] for row in bins if row["share_from"] >= 0.5 and row["document_count"]
    }
    count = number("document_count", None, ",d", type="symlog")
    count["axis"]["values"] = [0, 100, 10_000, 1_000_000]
    share = number("share_from", None, ".0%", domain=[0, 1]) | {"bin": "binned"}
    share["axis"] |= {"values": [0, 0.5, 1], "grid": False}
    spec = {
        "data": {
            "values": [
                r | {"topic": titles[r["topic_id"]]} for r in bins if r["topic_id"] in titles
            ]
        },
        "facet": category("topic", sort={"field": "topic_id"}),
        "spec": {
            "height": 44,
            "mark": {"type": "bar", "color": BLUE},
            "encoding": {
                "x": share,
                "x2": {"field": "share_to"},
                "y": count,
                "tooltip": tips(topic=None, share_from=".0%", document_count=",d"),
            },
        },
    }
    return Section(
        "How strongly each topic shows",
        f"{len(leading)} of the {len(topics)} topics make up at least half of some "
        f"{tables.noun}. A topic with bars only at the left is one that no {tables.noun} is about.",
        [f"{name}_topic_histogram"],
        [Chart(spec, f"{tables.noun.capitalize()}s, on a log scale, by the topic's share of them")],
    )


def _selection(catalog: Catalog, name: str, k: int) -> Section:
    table = f"{name}_topic_selection"
    rows = catalog.rows(table)
    if not rows:
        return charts.no_sweep(table, k)
    recommended = next(row["k"] for row in rows if row["is_recommended"])
    return Section(
        "Choosing k",
        f"Of {len({row['k'] for row in rows})} values, the sweep recommends k = {recommended} "
        "(dashed): the smallest whose held-out perplexity is as good as the best, given the "
        f"spread between folds (dots). The model has k = {k}.",
        [table],
        charts.curves_over_k(rows, _CAPTIONS),
        columns=3,
    )
