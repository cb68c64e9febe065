"""Times every interface on the three studies, at three sizes, beside a script that does the same.

python benchmarks/end_to_end.py DATA_DIR [--sizes real,full,tenfold] [--peer-at real,full]
    [--earlier CHECKOUT]
"""

import argparse
import statistics
import sys
import tempfile
import timeit
from pathlib import Path

import duckdb

import held_out
import larger_data
from commands import BIN, Cost, print_table, run, sortyard
from sortyard import PublishedModel
from sortyard.dbt.project import BUNDLED_PROJECT
from sortyard_models.resources import thread_count

# Plots and inventory rows.
SIZES = {"real": (None, None), "full": (42_000, 1_500_000), "tenfold": (420_000, 15_000_000)}

MACRO_CALLS = {
    "predict_penguin_cluster": "select predict_penguin_cluster(40, 15)",
    "predict_movie_genres": "from predict_movie_genres(getvariable('plot'))",
    "explain_movie_genre": "from explain_movie_genre(getvariable('plot'), 'Drama')",
    "similar_movies": "from similar_movies(7)",
    "lego_similar_sets": "from lego_similar_sets(getvariable('set_id'))",
}


def time_builds(folder: Path, data: Path, programs: Path, project: Path) -> dict[str, Cost]:
    """With default settings, by the release whose programs and dbt project are given."""
    plain = {
        "SORTYARD_DB": folder / "sortyard.duckdb",
        "DBT_TARGET_PATH": folder / "target",
        "DBT_LOG_PATH": folder / "logs",
    }
    refresh, dbt = [programs / "sortyard", "refresh"], [programs / "dbt", "--quiet"]
    costs = {"`sortyard refresh`, first": run(*refresh, "--data", data, cwd=folder)}
    costs["`sortyard refresh`, nothing changed"] = run(*refresh, cwd=folder)
    run(*dbt, "parse", cwd=project, env=plain)
    costs["`dbt build`, nothing changed"] = run(*dbt, "build", cwd=project, env=plain)
    return costs


def compare_releases(data: Path, earlier: Path, count: int) -> None:
    """On all the real data. The releases take turns, and the median of the rounds counts."""
    releases = [(earlier / ".venv" / "bin", earlier / "dbt_project"), (BIN, BUNDLED_PROJECT)]
    rounds, sizes = [], []
    for release in releases * count:
        with tempfile.TemporaryDirectory() as folder:
            rounds.append(time_builds(Path(folder), data, *release))
            sizes.append((Path(folder) / "sortyard.duckdb").stat().st_size / 1e6)
    rows: list[list[object]] = []
    for name in rounds[0]:
        then, now = (statistics.median(r[name].seconds for r in rounds[i::2]) for i in (0, 1))
        rows.append([name, f"{then:.1f} s", f"{now:.1f} s", f"{then / now:.1f}"])
    rows.append(["The file", *(f"{size:.0f} MB" for size in sizes[:2]), ""])
    print_table(["Command", "Earlier", "Now", "Ratio"], rows)


def time_commands(folder: Path, size: str) -> dict[str, Cost]:
    if size == "tenfold":
        costs = {"`sortyard refresh`, first": sortyard(folder, "refresh", "--data", "data")}
    else:
        costs = time_builds(folder, folder / "data", BIN, BUNDLED_PROJECT)
    for command in "report", "status", "--help":
        costs[f"`sortyard {command}`"] = sortyard(folder, command)
    return costs


def time_calls(folder: Path) -> dict[str, float]:
    """The median of five calls, in milliseconds."""
    warehouse, plots = folder / "sortyard.duckdb", held_out.plots(folder / "data")
    timers = {}
    for name in "movie_topics", "movie_labels":
        model = PublishedModel.read(warehouse, name)
        timers[f"Library: `{name}` on {len(plots)} plots"] = timeit.Timer(
            lambda model=model: model.score(plots, threads=thread_count())  # type: ignore[misc]
        )
    with duckdb.connect(warehouse, read_only=True) as connection:
        connection.execute("""
            set variable plot = (select plot from movie_films where movie_id = '7');
            set variable set_id = (select min(set_id) from lego_set_topics)
        """)
        for name, query in MACRO_CALLS.items():
            timers[f"SQL: `{name}`"] = timeit.Timer(
                lambda query=query: connection.execute(query).fetchall()  # type: ignore[misc]
            )
        return {
            name: statistics.median(timer.repeat(5, 1)) * 1000 for name, timer in timers.items()
        }


def compare_quality(folder: Path) -> None:
    data, warehouse, peer = folder / "data", folder / "sortyard.duckdb", folder / "peer.duckdb"
    ours = PublishedModel.read(warehouse, "movie_labels").score(held_out.plots(data), "predictions")
    with duckdb.connect(peer, read_only=True) as connection:
        predicted = [
            ours.to_pandas().query("is_predicted"),
            connection.table("held_out_predictions").df(),
        ]
    rows: list[list[object]] = [
        [
            f"Perplexity, {name}",
            *(f"{p:,.2f}" for p in held_out.perplexities(data, warehouse, peer, name)),
        ]
        for name in ("lego", "movie")
    ]
    rows.append(["Micro-F1", *(f"{held_out.micro_f1(data, labels):.3f}" for labels in predicted)])
    print_table(["On held-out real rows", "Sortyard", "Peer script"], rows)


def benchmark(data: Path, folder: Path, size: str, *, with_peer: bool) -> None:
    print(f"### {size}\n")
    larger_data.write(data, folder / "data", *SIZES[size])
    costs = time_commands(folder, size)
    if with_peer:
        script = Path(__file__).resolve().with_name("peer_script.py")
        costs["Peer script"] = run(sys.executable, script, "data", "peer.duckdb", cwd=folder)
    first = next(iter(costs.values())).seconds
    print_table(
        ["Command", "Time (s)", "Over the first", "Peak memory (MB)"],
        [
            [name, f"{c.seconds:.1f}", f"{c.seconds / first:.2f}", f"{c.megabytes:,.0f}"]
            for name, c in costs.items()
        ],
    )
    print_table(
        ["Call", "Time (ms)"], [[name, f"{ms:.0f}"] for name, ms in time_calls(folder).items()]
    )
    print(f"The report has {(folder / 'report.html').stat().st_size / 1e6:.2f} MB.\n")
    if with_peer:
        compare_quality(folder)
    if size == "tenfold":
        warehouse = folder / "sortyard.duckdb"
        print_table(
            ["Held-out perplexity", "Stored fit", "Unbounded fit"],
            [
                [
                    name,
                    *(
                        f"{p:,.2f}"
                        for p in held_out.with_and_without_sampling(
                            folder / "data", warehouse, name
                        )
                    ),
                ]
                for name in ("lego", "movie")
            ],
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--sizes", default=",".join(SIZES))
    # At ten times the size, the peer takes about an hour.
    parser.add_argument("--peer-at", default="real,full")
    parser.add_argument("--earlier", type=Path, help="an earlier release's clone, with its .venv")
    parser.add_argument("--rounds", type=int, default=3, help="of the comparison with it")
    options = parser.parse_args()
    if options.earlier:
        compare_releases(options.data.resolve(), options.earlier.resolve(), options.rounds)
    for size in filter(None, options.sizes.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            benchmark(
                options.data, Path(folder), size, with_peer=size in options.peer_at.split(",")
            )


if __name__ == "__main__":
    main()
