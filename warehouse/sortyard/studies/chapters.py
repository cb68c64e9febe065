"""The report's chapters that a study tells in its own words, by model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sortyard.store.catalog import Catalog
from sortyard.studies import lego_chapter, lego_segments
from sortyard.views.report import clusters, labels, topics
from sortyard.views.report.parts import Chapter

Writer = Callable[[Catalog, str], Chapter | None]

_FILMS = topics.TopicTables("movie_topic_terms", "movie_typical_documents", noun="film")
_penguins = partial(clusters.chapter, noun="penguin")


def _titled(title: str, write: Writer) -> Writer:
    def chapter(catalog: Catalog, name: str) -> Chapter | None:
        written = write(catalog, name)
        return replace(written, title=title) if written else None

    return chapter


CHAPTERS: dict[str, Writer] = {
    "lego_topics": _titled("Topics: LEGO colors", lego_chapter.chapter),
    "lego_clusters": _titled("Segments: LEGO sets", lego_segments.chapter),
    "movie_topics": _titled("Topics: film plots", partial(topics.chapter, own=_FILMS)),
    "movie_labels": _titled("Labels: film genres", labels.chapter),
    "penguin_clusters": _titled("Segments: penguin bills", _penguins),
    "penguin_body_clusters": _titled("Segments: penguin bodies", _penguins),
}
