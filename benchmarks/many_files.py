"""What one more daily export costs, beside a first load of a year of them. The rows are made up.

python benchmarks/many_files.py [--rows 500]
"""

import argparse
import random
import time
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import sortyard

WORDS = ["parcel", "late", "refund", "card", "login", "again", "please", "invoice", "lost", "help"]


def write_day(folder: Path, number: int, row_count: int) -> None:
    draw, day = random.Random(number), date(2024, 1, 1) + timedelta(number)
    lines = ["Ticket,Created,Minutes,Price,Queue,Description"]
    for row in range(row_count):
        created = f"{day} {draw.randrange(24):02}:{draw.randrange(60):02}:00"
        numbers = f"{draw.randrange(900)},{draw.random() * 90:.2f}"
        text = " ".join(draw.choices(WORDS, k=25))
        lines.append(f"{number * row_count + row},{created},{numbers},{draw.choice(WORDS)},{text}")
    (folder / f"tickets_{day}.csv").write_text("\n".join(lines))


def timed_load(project: Path) -> float:
    start = time.perf_counter()
    sortyard(project, "load", "exports", "--as", "tickets")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500, help="in each file")
    row_count = parser.parse_args().rows
    with TemporaryDirectory() as name:
        project = Path(name)
        sortyard(project, "init", ".")
        (exports := project / "exports").mkdir()
        for number in range(365):
            write_day(exports, number, row_count)
        first, later = timed_load(project), []
        for number in range(365, 368):
            write_day(exports, number, row_count)
            later.append(timed_load(project))
    added = sorted(later)[1]
    print(f"365 files: {first:.1f} s. One more: {added:.2f} s, or {added / first:.1%}.")


if __name__ == "__main__":
    main()
