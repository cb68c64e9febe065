"""The wording node, and texts as the package's SQL reads them."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection as Session
from duckdb import DuckDBPyRelation as Relation

from sortyard_loaders.sql import quote_text
from sortyard_models.dbt_bridge import relations
from sortyard_models.dbt_bridge.nodes import in_turn, is_set
from sortyard_models.text import expressions, first_names, passages
from sortyard_models.text.stop_words import stop_lists

# Wording is learned from so many documents, or from as many as hold so many characters.
SAMPLE_DOCUMENTS, SAMPLE_CHARACTERS = 10_000, 700_000
LEAST_SAMPLE = 500
# Of a long text, only the start and the end are read for that.
LONGEST_TEXT = 20_000

_CLAUSE_END = re.compile(r"[,.;:!?] |[\n()]")
_TURKISH = re.compile("[ıİğĞ]")


@in_turn
def wording(
    dbt: Any, session: Session, documents: Relation, *, is_frozen: bool, **settings: Any
) -> pa.Table:
    """The stored fit's wording stands until the corpus clearly has something that it lacks."""
    is_classifier = "given_split" in documents.columns
    if is_classifier:
        documents = documents.filter("split in ('train', 'devtest')")
    fit = relations.read_own_fit(dbt, session, "wording", "columns('^(fit_id|wording)$')")
    stored = json.loads(fit.value("wording")) if fit and fit.has("wording") else {}
    stands = stored.get("settings") == settings and not is_set("SORTYARD_REFIT")
    if not (stands and is_frozen):
        reader = Texts(session, documents, {"clean": settings.get("clean", True)})
        learned, evident = _learn(reader, settings, is_classifier=is_classifier)
        if not stands or any(set(evident[part]) - set(stored[part]) for part in evident):
            stored = learned
    return pa.table({"wording": [json.dumps(stored, ensure_ascii=False)]})


def _learn(
    reader: Texts, settings: dict[str, Any], *, is_classifier: bool
) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """The wording, and those parts of it that lie far above their thresholds."""
    texts = sorted(set(reader.sample()["text"].drop_null().to_pylist()))
    repeated = passages.repeated(texts) if reader.wording["clean"] else {}
    turkish = sum(bool(_TURKISH.search(text)) for text in texts) / max(len(texts), 1)
    is_all_turkish = turkish >= 0.5 or list(stop_lists(settings.get("language"))) == ["tr"]
    learned = reader.wording | {
        "passages": list(repeated),
        # A classifier learns more from `ex-wife` if it also counts as `ex` and `wife`.
        "counts_parts": is_classifier,
        "turkish": "all" if is_all_turkish else "some" if turkish >= 0.02 else None,
    }
    found: dict[str, float] = {}
    if not is_classifier and not settings["phrases"]:
        reader = Texts(reader.session, reader.documents, learned)
        words = list(map(reader.in_lower_case, reader.words(texts)))
        found = expressions.frequent(words, settings["language"], settings["stop_words"])
    kept = expressions.asked_for(
        settings.get("keep_words", []), is_implied=settings.get("phrases") is True
    )
    learned |= {
        "expressions": sorted({*found, *kept}, key=lambda e: (-len(e), e)),
        "settings": settings,
    }
    evidence = {"passages": repeated, "expressions": found}
    return learned, {
        part: [key for key, by in of.items() if by >= 2] for part, of in evidence.items()
    }


@dataclass(frozen=True)
class Texts:
    session: Session
    documents: Relation
    wording: dict[str, Any]

    def sample(self, characters: int = SAMPLE_CHARACTERS) -> pa.Table:
        """`document_id, text`, cleaned. Distinct texts are drawn, whatever their keys and order."""
        text = "text::varchar"
        [(mean,)] = self.documents.aggregate(
            f"avg(least(strlen({text}), {LONGEST_TEXT}))"
        ).fetchall()
        count = min(max(round(characters / (mean or 1)), LEAST_SAMPLE), SAMPLE_DOCUMENTS)
        ends = f"left({text}, {LONGEST_TEXT // 2}) || chr(10) || right({text}, {LONGEST_TEXT // 2})"
        keys = self.documents.filter(f"{text} <> ''").aggregate(
            f"hash({text}) as draw, min(document_id) as document_id", f"hash({text})"
        )
        drawn = self.documents.join(
            keys.order("draw").limit(count).set_alias("keys"), "document_id", how="semi"
        )
        drawn = drawn.project(
            f"document_id, if(length({text}) > {LONGEST_TEXT}, {ends}, {text}) as text"
        )
        with self._given(drawn.to_arrow_table()):
            return self.session.sql(
                self._query("cleaned") if self.wording["clean"] else "from given"
            ).to_arrow_table()

    def cleaned(self, texts: list[str]) -> list[str]:
        if self.wording.get("clean"):
            with self._given(_numbered(texts)):
                query = f"select text from ({self._query('cleaned')}) order by document_id"
                texts = [text for (text,) in self.session.sql(query).fetchall()]
        return self.without_passages(texts)

    def without_passages(self, texts: list[str]) -> list[str]:
        if not self.wording.get("passages"):
            return texts
        pattern = quote_text("|".join(self.wording["passages"]))
        with self._given(pa.table({"text": pa.array(texts, pa.string())})):
            rows = self.session.sql(f"select regexp_replace(text, {pattern}, ' ', 'g') from given")
            return [text for (text,) in rows.fetchall()]

    def words(self, texts: list[str]) -> list[list[str]]:
        """Each text's words as written, before any expression is joined. A clause ends in `.`."""
        marked = [_CLAUSE_END.sub(" 0x0 ", text) for text in self.without_passages(texts)]
        pieces = self._query("pieces")
        query = f"select array_to_string(so_far, ' ') from ({pieces}) order by document_id"
        with self._given(_numbered(marked)):
            return [
                text.replace("0x0", ".").split() for (text,) in self.session.sql(query).fetchall()
            ]

    def in_lower_case(self, words: list[str]) -> list[str]:
        text, turkish = " ".join(words), self.wording["turkish"]
        if turkish == "all" or (turkish and _TURKISH.search(text)):
            text = text.replace("I", "\N{LATIN SMALL LETTER DOTLESS I}")
        return text.replace("İ", "i").lower().replace("ς", "\N{GREEK SMALL LETTER SIGMA}").split()

    def people(self, counts: Relation) -> set[str]:
        """The terms that name people, if the documents are about people."""
        totals = dict(counts.aggregate("term, sum(term_count)", "term").fetchall())
        if not first_names.may_have_people(totals):
            return set()
        # A place or a kind follows such a word: in Paris, the Nazis, a German.
        pattern = r"(?:\b(?:[Tt]he|[Aa]n?|[Ii]n) )?\p{Lu}[\pL\pM]+(?:-\pL+)*"
        words = self.documents.project(
            f"unnest(regexp_extract_all(text::varchar, '{pattern}')) as word"
        )
        capitals = words.aggregate(
            "lower(split_part(word, ' ', -1)) as term, count(*), count_if(contains(word, ' '))",
            "lower(split_part(word, ' ', -1))",
        )
        return first_names.people(totals, capitals.fetchall())

    def _query(self, name: str) -> str:
        return str(
            self.session.sql(f"select {name} from sortyard_meta.text_queries").fetchall()[0][0]
        )

    @contextmanager
    def _given(self, rows: pa.Table) -> Iterator[None]:
        self.session.register("given", rows)
        yield
        self.session.unregister("given")


def _numbered(texts: list[str]) -> pa.Table:
    return pa.table({"document_id": range(len(texts)), "text": pa.array(texts, pa.string())})
