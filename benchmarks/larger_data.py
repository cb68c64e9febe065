"""Writes made-up LEGO and movie files of any size, in the publishers' formats.

They are resampled from nine tenths of the real data. The last tenth is kept apart, since made-up
rows are relatives of each other, and a score on some of them would mean nothing.
"""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from labels import films
from resample import resample
from sortyard_models.labels.splits import shuffled_splits

HELD_OUT_SHARE = 0.1
KEPT_ROW_SHARE = 0.9
RECOLORED_SHARE = 0.05


def write(data: Path, folder: Path, plot_count: int | None, inventory_rows: int | None) -> None:
    """With None, the real nine tenths as they are."""
    for name in "lego", "movies":
        (folder / name).mkdir(parents=True)
    _write_movies(data, folder, plot_count)
    _write_lego(data, folder, inventory_rows)


def _write_movies(data: Path, folder: Path, count: int | None) -> None:
    real = pd.DataFrame(films(data), columns=["text", "labels"])
    real["text"] = real["text"].str.strip()
    held_out = real.sample(frac=HELD_OUT_SHARE, random_state=0)
    held_out.reset_index(names="document_id").to_parquet(folder / "held_out_plots.parquet")
    texts, labels = (real.drop(held_out.index)[name].tolist() for name in real)
    if count:
        texts, labels = _resample_by_split(texts, labels, count)
    with (
        (folder / "movies" / "plot_summaries.txt").open("w", encoding="utf-8") as plots,
        (folder / "movies" / "movie.metadata.tsv").open("w", encoding="utf-8") as metadata,
    ):
        for key, (text, names) in enumerate(zip(texts, labels, strict=True)):
            genres = json.dumps({f"/m/{number}": name for number, name in enumerate(names)})
            plots.write(f"{key}\t{text}\n")
            metadata.write(
                f"{key}\t/m/{key}\tMade-up film {key}\t2000\t\t90\t{{}}\t{{}}\t{genres}\n"
            )


def _resample_by_split(
    texts: list[str], labels: list[Sequence[str]], count: int
) -> tuple[list[str], list[Sequence[str]]]:
    """In an order that the published split cuts between the families of made-up plots.

    A devtest row with relatives in training would teach a classifier to trust its memory.
    """

    def splits(size: int) -> NDArray[np.str_]:
        keys = pa.table({"key": np.arange(size)})
        return np.array(shuffled_splits(keys, held_out_share=0.3, seed=42)["split"].to_pylist())

    real, wanted = splits(len(texts)), splits(count)
    made: dict[int, tuple[str, Sequence[str]]] = {}
    for split in "train", "devtest", "test":
        parents, places = np.flatnonzero(real == split), np.flatnonzero(wanted == split)
        family = resample(
            [texts[row] for row in parents], len(places), labels=[labels[row] for row in parents]
        )
        made |= zip(places.tolist(), zip(*family, strict=True), strict=True)
    return [made[row][0] for row in range(count)], [made[row][1] for row in range(count)]


def _write_lego(data: Path, folder: Path, row_count: int | None) -> None:
    random = np.random.default_rng(0)
    for name in "colors", "themes", "parts", "part_categories":
        shutil.copyfile(data / "lego" / f"{name}.csv", folder / "lego" / f"{name}.csv")
    sets, inventories, parts = (
        pd.read_csv(data / "lego" / f"{name}.csv", dtype={"part_num": str})
        for name in ("sets", "inventories", "inventory_parts")
    )
    latest = inventories.sort_values("version").drop_duplicates("set_num", keep="last")
    sets = sets.merge(latest[["id", "set_num"]]).rename(columns={"id": "inventory_id"})
    held_out = sets.sample(frac=HELD_OUT_SHARE, random_state=0)
    parts.merge(held_out).query("is_spare == 'f'").to_parquet(folder / "held_out_sets.parquet")
    sets = sets.drop(held_out.index)

    if row_count:
        per_set = len(parts.merge(sets)) / len(sets) * KEPT_ROW_SHARE
        sets = sets.sample(round(row_count / per_set), replace=True, random_state=0)
        sets = sets.assign(set_num=[f"{n}-1" for n in range(len(sets))], name="Made-up set")
    sets = sets.assign(id=range(len(sets)), version=1)
    rows = sets[["id", "inventory_id"]].merge(parts)
    if row_count:
        rows = rows[random.random(len(rows)) < KEPT_ROW_SHARE]
        others = random.choice(parts["color_id"], len(rows))
        rows["color_id"] = rows["color_id"].mask(random.random(len(rows)) < RECOLORED_SHARE, others)
        rows["quantity"] = 1 + random.poisson(rows["quantity"].clip(lower=1) - 1)
    tables = {
        "sets": sets[["set_num", "name", "year", "theme_id", "num_parts"]],
        "inventories": sets[["id", "version", "set_num"]],
        "inventory_parts": rows.assign(inventory_id=rows["id"])[parts.columns],
    }
    for name, table in tables.items():
        table.to_csv(folder / "lego" / f"{name}.csv", index=False)
