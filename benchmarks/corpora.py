"""The benchmark's corpora as count matrices, read from a data folder without the warehouse."""

import tarfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

NOT_COLORS = (-1, 9999)  # Unknown and No Color


def lego(data: Path, *, published: bool = True) -> sparse.csr_array:
    """Sets by colors, as the published study or as the warehouse's default defines them."""
    inventories = pd.read_csv(data / "lego" / "inventories.csv")
    parts = pd.read_csv(data / "lego" / "inventory_parts.csv")
    colors = pd.read_csv(data / "lego" / "colors.csv", dtype={"rgb": str}).set_index("id")
    if published:
        parts["term"] = parts["color_id"].map(colors["rgb"] + colors["is_trans"])
    else:
        inventories = inventories.sort_values("version").drop_duplicates("set_num", keep="last")
        parts = parts[(parts["is_spare"] == "f") & ~parts["color_id"].isin(NOT_COLORS)]
        parts = parts.assign(term=parts["color_id"])
    pieces = parts.merge(inventories, left_on="inventory_id", right_on="id")
    return _matrix(pieces["set_num"], pieces["term"], pieces["quantity"])


def groceries(data: Path) -> sparse.csr_array:
    """Baskets by items."""
    items = pd.read_csv(data / "more" / "groceries_long.csv.gz")
    return _matrix(items["basket_id"], items["item"], pd.Series(1, index=items.index))


def plot_texts(data: Path) -> list[str]:
    with tarfile.open(data / "movies" / "MovieSummaries.tar.gz") as archive:
        member = archive.extractfile("MovieSummaries/plot_summaries.txt")
        assert member is not None
        return [line.decode().split("\t", 1)[1] for line in member]


def plots(data: Path) -> sparse.csr_array:
    """Film plots by their 8,000 most frequent terms."""
    return count_terms(plot_texts(data), english_vectorizer())


def newsgroup_posts(data: Path) -> pd.DataFrame:
    return pd.read_csv(data / "more" / "20newsgroups.csv.gz", keep_default_na=False)


def newsgroups(data: Path) -> sparse.csr_array:
    """20 Newsgroups posts by their 8,000 most frequent terms."""
    return count_terms(newsgroup_posts(data)["text"], english_vectorizer())


def english_vectorizer() -> CountVectorizer:
    return CountVectorizer(min_df=5, max_df=0.5, max_features=8_000, stop_words="english")


def count_terms(texts: Iterable[str], vectorizer: CountVectorizer) -> sparse.csr_array:
    return sparse.csr_array(vectorizer.fit_transform(texts)).sorted_indices()


def split(counts: sparse.csr_array, *, seed: int) -> tuple[sparse.csr_array, sparse.csr_array]:
    """A random 90% of the non-empty documents, and the rest."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(np.diff(counts.indptr)))
    cut = len(rows) // 10
    return counts[np.sort(rows[cut:])], counts[np.sort(rows[:cut])]


def _matrix(documents: pd.Series, terms: pd.Series, counts: pd.Series) -> sparse.csr_array:
    rows, columns = pd.factorize(documents, sort=True)[0], pd.factorize(terms, sort=True)[0]
    return sparse.coo_array((counts.to_numpy(), (rows, columns))).tocsr()
