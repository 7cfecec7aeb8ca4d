"""Trains drawn cases in Paddle 2.6, and their translations in Paddle 3, and compares the two."""

import argparse
import hashlib
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from .engines import ROOT, run_jobs
from .routes import PIRKIT, ROUTES, Verdict
from .samples import case_sources, differences, families, is_usable


def draw_samples(pattern: str, seeds: int) -> list[Path]:
    """Those that Paddle 2.6 can train."""
    folders, jobs = [], []
    for family in families():
        for name, source in case_sources(family).items():
            digest = hashlib.sha256(source.encode()).hexdigest()[:6]
            for seed in range(seeds if re.search(pattern, f"{family}/{name}") else 0):
                folder = ROOT / f"build/oracle/training/{family}/{name}-{seed}-{digest}"
                folders.append(folder)
                if not folder.exists():
                    folder.mkdir(parents=True)
                    jobs.append({"family": family, "name": name, "seed": seed, "folder": folder})
    for job, failure in zip(jobs, run_jobs("2.6.2", "train_model", jobs)):
        if failure:
            Path(str(job["folder"]), "rejected.txt").write_text(failure)
    return list(filter(is_usable, folders))


def convert(sample: Path, target: str) -> Verdict:
    for stem in ("main", "startup"):
        source, result = sample / f"{stem}.pdmodel", sample / target / f"{stem}.json"
        command = [PIRKIT, "convert", source, result, "--target", target, "--program-only"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            reason = " ".join(done.stderr.replace(f"{sample}/", "").split())
            return Verdict("refused" if done.returncode == 1 else "crashed", reason)
    return Verdict("ok")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=[name for name in ROUTES if name.startswith("paddle-3")])
    parser.add_argument("--only", default="", help="a regular expression for FAMILY/CASE")
    parser.add_argument("--seeds", type=int, default=2, help="draws of each case")
    options = parser.parse_args()

    target = options.target
    verdicts = {each: convert(each, target) for each in draw_samples(options.only, options.seeds)}
    converted = [sample for sample, verdict in verdicts.items() if verdict.kind == "ok"]
    jobs = [{"sample": sample, "converted": sample / target} for sample in converted]
    for sample, failure in zip(
        converted, run_jobs(ROUTES[target].environment, "train_model", jobs)
    ):
        if problem := failure or differences(sample, sample / target):
            verdicts[sample] = Verdict("broken" if failure else "wrong", problem)

    for sample, verdict in verdicts.items():
        if verdict.kind != "ok":
            print(f"{verdict.kind}\t{sample.relative_to(ROOT)}\t{verdict.detail}")
    counts = Counter(verdict.kind for verdict in verdicts.values())
    print(f"{target}: " + ", ".join(f"{count} {kind}" for kind, count in counts.most_common()))
    return int(counts["crashed"] + counts["broken"] + counts["wrong"] > 0 or not verdicts)


if __name__ == "__main__":
    sys.exit(main())
