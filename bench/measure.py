"""Timing, and the tables that report it."""

import math
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from tools.oracle.engines import ROOT

PIRKIT = Path(os.environ.get("PIRKIT", ROOT / "build-static/pirkit"))
SCRATCH = ROOT / "build/bench-files"
FRESH = SCRATCH / "fresh"  # Emptied before each timed command.

Command = Sequence[object]


def run(command: Command) -> str:
    words = list(map(str, command))
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def median_ms(action: Callable[[], object], repeats: int, prepare: Callable[[], object]) -> float:
    """After one run that only warms the caches."""
    times = []
    for _ in range(repeats + 1):
        prepare()
        start = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def empty_destination() -> None:
    shutil.rmtree(FRESH, ignore_errors=True)
    FRESH.mkdir(parents=True)


def process_ms(command: Command, repeats: int = 15) -> float:
    """From spawn to exit."""
    words = list(map(str, command))
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    environment = dict(os.environ)

    def spawn() -> None:
        child = os.posix_spawnp(words[0], words, environment, file_actions=silence)
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            raise subprocess.CalledProcessError(status, words)

    return median_ms(spawn, repeats, empty_destination)


def peak_mb(command: Command) -> float:
    """Peak resident memory, mapped files included."""
    empty_destination()
    with tempfile.NamedTemporaryFile("r") as report:
        run(["/usr/bin/time", "--format=%M", f"--output={report.name}", *command])
        return int(report.read()) / 1024


def geometric_mean(values: Iterable[float]) -> float:
    """Of those that were measured."""
    logarithms = [math.log(value) for value in values if not math.isnan(value)]
    return math.exp(statistics.fmean(logarithms)) if logarithms else math.nan


def print_table(title: str, columns: Sequence[str], rows: Mapping[str, Sequence[float]]) -> None:
    """In Markdown. Columns whose name starts with "ratio" get a geometric mean."""

    def line(cells: Iterable[str]) -> None:
        print("| " + " | ".join(cells) + " |")

    def figure(value: float) -> str:
        if math.isnan(value):
            return "fails"
        return f"{value:.0f}" if value >= 100 else f"{value:.3g}"

    print(f"\n### {title}\n")
    line(["", *columns])
    line(["---", *["---:"] * len(columns)])
    for name, values in rows.items():
        line([name, *map(figure, values)])
    means = [
        f"**{figure(geometric_mean(values))}**" if column.startswith("ratio") else ""
        for column, values in zip(columns, zip(*rows.values()))
    ]
    if any(means):
        line(["geometric mean", *means])
    print(end="", flush=True)
