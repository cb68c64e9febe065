"""What a topic model's engine must do. All engines give the same tables."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sortyard_models.corpus import Corpus, TermMatrix
from sortyard_models.drift import Profile
from sortyard_models.rows import Mask
from sortyard_models.stored import StoredFit
from sortyard_models.topics.neighbours import Points


@dataclass(frozen=True)
class Phrases:
    """The seeds' example phrases, read as documents. Their keys count them from 0."""

    corpus: Corpus
    texts: list[str]

    def terms(self) -> set[str]:
        batches = self.corpus.read_counts(None)
        return {term for batch in batches for term in batch["term"].to_pylist()}


@dataclass(frozen=True)
class Planted:
    """A topic that the fit must have, with the rows and the seed's phrases that it starts from."""

    rows: NDArray[np.intp]
    name: str | None = None
    phrases: range = range(0)


@dataclass(frozen=True)
class Task:
    k: int
    terms: pa.Array  # those that describe a topic
    matrix: TermMatrix
    planted: list[Planted] = field(default_factory=list)
    previous: StoredFit | None = None  # to continue
    # Which of its topics go on. The others are planted anew, or have lost their words.
    is_continued: Mask | None = None
    is_new: Mask | None = None  # not known of a sketch


@dataclass(frozen=True)
class Found:
    """Each array has a row for each topic."""

    by_topic: dict[str, NDArray[Any]]  # columns of the fit, with `term_counts`
    columns: dict[str, Any]  # the others, with `term_prior`
    planted: list[int]  # where each planted topic is
    origins: NDArray[np.intp] | None = None  # each topic's place in the previous fit, or -1


@dataclass(frozen=True)
class Scorer:
    """A stored fit's topics, without any that are dropped."""

    terms: pa.Array
    # Each row's shares and, if the engine can tell, how much speaks for its best topic.
    score: Callable[[TermMatrix], tuple[NDArray[np.float32], NDArray[np.float64] | None]]


class Engine(Protocol):
    def identity(self) -> dict[str, Any]:
        """What causes a refit besides the settings: the version, and any pretrained files."""

    def points(self, rows: NDArray[np.intp], *, with_phrases: bool = False) -> Points:
        """Vectors for these rows and then the phrases. Their cosines say how alike they are."""

    def train(self, task: Task) -> Found: ...

    def profile(self, fit: StoredFit, rows: Mask) -> Profile: ...

    def scores(self, fit: StoredFit, task: Task, rows: Mask, profile: Profile) -> dict[str, Any]:
        """Of a new fit, on the sample that `profile` was made from."""
