"""Time the native LDA beside its peers, and score them all with one scorer.

python benchmarks/lda.py DATA_DIR [--corpora lego,plots] [--peers tomotopy]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

import corpora
from sortyard_models.resources import thread_count
from sortyard_models.topics import lda, quality
from sortyard_models.topics.lda.engines import gensim_sweep, sklearn_sweep

CORPORA: dict[str, tuple[Callable[[Path], sparse.csr_array], int]] = {
    "lego": (corpora.lego, 40),
    "plots": (corpora.plots, 50),
    "newsgroups": (corpora.newsgroups, 20),
}
THREADS = thread_count()
GIBBS_SWEEPS = 1_000
SWEEPS_PER_CHECKPOINT = 50
# The variational peers have no set number of passes, so they get this long.
VARIATIONAL_SECONDS = 25
CLOSE_ENOUGH = 1.01
TIMED_RUNS = 3


@dataclass(frozen=True)
class Task:
    train: sparse.csr_array
    held_out: sparse.csr_array
    k: int
    seed: int


@dataclass(frozen=True)
class Checkpoint:
    seconds: float
    sweeps: int
    perplexity: float
    model: lda.LdaModel


def timed(function: Callable[[], Any]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def native(task: Task) -> Checkpoint:
    def fit() -> lda.LdaModel:
        return lda.fit(task.train, task.k, seed=task.seed, threads=THREADS)

    model = fit()
    seconds = statistics.median(timed(fit) for _ in range(TIMED_RUNS))
    perplexity = lda.perplexity(task.held_out, model, threads=THREADS)
    return Checkpoint(seconds, model.sweeps, perplexity, model)


def scored(
    task: Task, seconds: float, sweeps: int, topic_terms: NDArray[Any], prior: NDArray[Any]
) -> Checkpoint:
    """Score a peer's phi under several document priors, and keep the best on the held-out rows.

    The choice favours the peer: the native engine is scored with its own prior alone.
    """
    own = np.asarray(prior, dtype=np.float64)
    model = lda.LdaModel(topic_terms.astype(np.float32), own, 1e-12, sweeps, False)
    shares = lda.infer(task.train[::20], model, threads=THREADS).mean(axis=0, dtype=np.float64)
    perplexity = min(
        lda.perplexity(task.held_out, replace(model, document_prior=candidate), threads=THREADS)
        for candidate in (own, own / 2, shares * 2, shares * 4)
    )
    return Checkpoint(seconds, sweeps, perplexity, model)


def token_lists(counts: sparse.csr_array) -> list[list[str]]:
    return [
        np.repeat(counts.indices[start:end], counts.data[start:end]).astype(str).tolist()
        for start, end in zip(counts.indptr[:-1], counts.indptr[1:], strict=True)
    ]


def in_column_order(
    task: Task, topic_terms: NDArray[Any], vocabulary: Iterable[str]
) -> NDArray[np.float64]:
    """A term that the peer never saw gets its topic's least probability, that of no count."""
    result = np.repeat(topic_terms.min(axis=1, keepdims=True), task.train.shape[1], axis=1)
    result[:, [int(term) for term in vocabulary]] = topic_terms
    return result.astype(np.float64)


def tomotopy_run(task: Task) -> Iterator[Checkpoint]:
    import tomotopy

    engine = tomotopy.LDAModel(k=task.k, seed=task.seed)
    for tokens in token_lists(task.train):
        engine.add_doc(tokens)
    seconds = 0.0
    for sweeps in range(SWEEPS_PER_CHECKPOINT, GIBBS_SWEEPS + 1, SWEEPS_PER_CHECKPOINT):
        seconds += timed(lambda: engine.train(SWEEPS_PER_CHECKPOINT, workers=THREADS))
        phi = np.array([engine.get_topic_word_dist(topic) for topic in range(task.k)])
        phi = in_column_order(task, phi, engine.used_vocabs)
        yield scored(task, seconds, sweeps, phi, engine.alpha)


def topica_fit(task: Task, sweeps: int) -> Checkpoint:
    import topica

    engine = topica.LDA(task.k, seed=task.seed, num_threads=THREADS)
    documents = token_lists(task.train)
    seconds = timed(
        lambda: engine.fit(documents, iters=sweeps, keep_theta_draws=False, progress=False)
    )
    phi = in_column_order(task, engine.topic_word, engine.vocabulary)
    return scored(task, seconds, sweeps, phi, engine.alpha)


def topica_shorter_fits(task: Task, target: float) -> Iterator[Checkpoint]:
    """topica cannot pause a fit, so the sweeps that it needs are bisected, to an eighth."""
    too_few, enough = 0, GIBBS_SWEEPS
    for _ in range(3):
        yield (checkpoint := topica_fit(task, (too_few + enough) // 2))
        if checkpoint.perplexity <= target:
            enough = checkpoint.sweeps
        else:
            too_few = checkpoint.sweeps


def variational_run(task: Task, sweep: Callable[[], lda.LdaModel]) -> Iterator[Checkpoint]:
    seconds, passes = 0.0, 0
    while seconds < VARIATIONAL_SECONDS:
        start = time.perf_counter()
        model = sweep()
        seconds, passes = seconds + time.perf_counter() - start, passes + 1
        yield scored(task, seconds, passes, model.topic_terms, model.document_prior)


def sklearn_run(task: Task) -> Iterator[Checkpoint]:
    return variational_run(task, sklearn_sweep(task.train, task.k, seed=task.seed, jobs=THREADS))


def gensim_run(task: Task) -> Iterator[Checkpoint]:
    return variational_run(task, gensim_sweep(task.train, task.k, seed=task.seed, jobs=THREADS))


PEERS: dict[str, Callable[[Task], Iterable[Checkpoint]]] = {
    "tomotopy": tomotopy_run,
    "topica": lambda task: [topica_fit(task, GIBBS_SWEEPS)],
    "sklearn": sklearn_run,
    "gensim": gensim_run,
}


def npmi(counts: sparse.csr_array, model: lda.LdaModel) -> float:
    """The mean over topics and pairs of their top terms, by co-occurrence in a document."""
    together = quality.co_occurrences(counts, quality.top_terms(model.topic_terms))
    return float(quality.npmi(together, counts.shape[0]).mean())


def compare(name: str, task: Task, peers: list[str]) -> None:
    ours = native(task)
    runs = {peer: list(PEERS[peer](task)) for peer in peers}
    finals = {"native": ours} | {peer: run[-1] for peer, run in runs.items()}
    best = min(peers, key=lambda peer: finals[peer].perplexity)
    target = CLOSE_ENOUGH * finals[best].perplexity
    if "topica" in peers and finals["topica"].perplexity <= target:
        runs["topica"] += topica_shorter_fits(task, target)

    documents, terms = task.train.shape
    print(f"\n### {name}: {documents:,} documents, {terms:,} terms, k = {task.k}\n")
    print(
        f"| Engine | Sweeps | Seconds | Times ours | Perplexity | Against {best} | NPMI "
        f"| Seconds to within 1% of {best} | Times ours |\n|---{'|--:' * 8}|"
    )
    for engine, final in finals.items():
        close = [point.seconds for point in runs.get(engine, [ours]) if point.perplexity <= target]
        reached = f"{min(close):.2f} | {min(close) / ours.seconds:.1f}" if close else "never | "
        print(
            f"| {engine} | {final.sweeps} | {final.seconds:.2f} "
            f"| {final.seconds / ours.seconds:.1f} | {final.perplexity:,.2f} "
            f"| {final.perplexity / finals[best].perplexity - 1:+.2%} "
            f"| {npmi(task.train, final.model):.3f} | {reached} |",
            flush=True,
        )


def compile_seconds() -> float:
    """How much longer a new process takes for a tiny fit and its score without numba's cache."""
    program = (
        "import numpy, scipy.sparse; from sortyard_models.topics import lda;"
        "counts = scipy.sparse.csr_array(numpy.eye(4));"
        "lda.perplexity(counts, lda.fit(counts, 2, threads=1), threads=1)"
    )
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        cold, warm = (
            timed(
                lambda: subprocess.run([sys.executable, "-c", program], env=environment, check=True)
            )
            for _ in range(2)
        )
    return cold - warm


def names_from(choices: Iterable[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(choices):
            raise argparse.ArgumentTypeError(f"{min(unknown)!r} is not among {','.join(choices)}")
        return text.split(",")

    return parse


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds lego/, movies/ and more/")
    parser.add_argument("--corpora", type=names_from(CORPORA), default=list(CORPORA))
    parser.add_argument("--peers", type=names_from(PEERS), default=list(PEERS))
    parser.add_argument("--seed", type=int, default=0, help="of the split and of every engine")
    options = parser.parse_args()
    print(f"{THREADS} threads. Compiling the kernels, once, takes {compile_seconds():.1f} s more.")
    for name in options.corpora:
        read, k = CORPORA[name]
        train, held_out = corpora.split(read(options.data), seed=options.seed)
        compare(name, Task(train, held_out, k, options.seed), options.peers)


if __name__ == "__main__":
    main()
