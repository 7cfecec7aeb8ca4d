"""Converts randomly drawn models, runs them in each target's engine, and compares with Paddle."""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from .engines import ROOT
from .routes import FAULTS, MODES, ROUTES, Trial, judge, suits
from .samples import draw_samples, is_usable

EVERY_RELEASE = ["2.6.2", "3.0.0", "3.3.1"]
EVERY_MODE = ["plain", "optimized", "fixed"]
VERDICTS = ["ok", "refused", "limit", *FAULTS]


def report_idle_cases(drawn: list[Path]) -> None:
    """A case that Paddle rejects in every draw tests nothing."""
    by_case = defaultdict(list)
    for sample in drawn:
        by_case[f"{sample.parent.name}/{sample.name.split('-')[0]}"].append(sample)
    for name, samples in by_case.items():
        if not any(map(is_usable, samples)):
            reason = (samples[0] / "rejected.txt").read_text()
            if "not for this release" not in reason:
                print(f"never built\t{name}\t{reason}")


def print_table(counts: dict[tuple[str, str], Counter[str]]) -> None:
    def row(target: str, mode: str, cells: Iterable[object]) -> None:
        print(f"{target:21}{mode:10}" + "".join(f"{cell:>9}" for cell in cells))

    row("target", "mode", VERDICTS)
    total = {("all", ""): sum(counts.values(), Counter[str]())}
    for (target, mode), count in (counts | total).items():
        row(target, mode, (count[kind] for kind in VERDICTS))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="+", choices=[*ROUTES, "all"])
    parser.add_argument(
        "--release", nargs="+", default=["3.3.1"], help="the Paddles that save the models, or all"
    )
    parser.add_argument("--mode", nargs="+", default=["default"], choices=[*MODES, "all"])
    parser.add_argument("--only", default="", help="a regular expression for FAMILY/CASE")
    parser.add_argument("--seeds", type=int, default=5, help="draws of each case")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--order", type=int, default=0, help="add derivatives up to this order")
    parser.add_argument("--flags", default="", help="more flags for pirkit convert")
    parser.add_argument("--hide-refused", action="store_true")
    options = parser.parse_args()
    for name, every in ("targets", ROUTES), ("release", EVERY_RELEASE), ("mode", EVERY_MODE):
        if "all" in getattr(options, name):
            setattr(options, name, list(every))
    return options


def main() -> int:
    options = parse_options()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    samples: list[Path] = []
    for release in options.release:
        drawn = draw_samples(options.only, release, seeds, options.order)
        if not options.order:  # Paddle cannot differentiate every op.
            report_idle_cases(drawn)
        samples += filter(is_usable, drawn)

    hidden = {"ok", "refused", "limit"} if options.hide_refused else {"ok"}
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for target in options.targets:
        suited = [sample for sample in samples if suits(sample, target)]
        trials = [Trial(sample, target, mode) for sample in suited for mode in options.mode]
        for trial, verdict in judge(trials, options.flags.split()).items():
            counts[target, trial.mode][verdict.kind] += 1
            if verdict.kind not in hidden:
                folder = trial.folder.relative_to(ROOT)
                print(f"{verdict.kind}\t{folder}\t{verdict.detail}", flush=True)
    print(f"\n{len(samples)} models, saved by {', '.join(options.release)}")
    print_table(counts)
    return int(not samples or any(count[kind] for count in counts.values() for kind in FAULTS))


if __name__ == "__main__":
    sys.exit(main())
