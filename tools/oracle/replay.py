"""Runs the recorded cases in the engines that the test suite does without."""

import argparse
import re
import shutil
import sys
from collections import Counter

from .engines import ROOT
from .limits import LIMITS
from .recorded import recorded_cases, unpack
from .routes import FAULTS, ROUTES, Trial, judge, suits

UNPACKED = ROOT / "build/oracle/recorded"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="+", choices=ROUTES)
    parser.add_argument("--only", default="", help="a regular expression for FAMILY/CASE@RELEASE")
    options = parser.parse_args()

    shutil.rmtree(UNPACKED, ignore_errors=True)
    cases = {name: case for name, case in recorded_cases().items() if re.search(options.only, name)}
    samples = [unpack(case, UNPACKED / name) for name, case in cases.items()]
    fails = not samples
    for target in options.targets:
        verdicts = judge([Trial(sample, target) for sample in samples if suits(sample, target)], [])
        for trial, verdict in verdicts.items():
            if verdict.kind in FAULTS:
                print(f"{verdict.kind}\t{trial.folder.relative_to(ROOT)}\t{verdict.detail}")
                fails = True
        # An excuse that nothing needs would only hide the next fault.
        met = {verdict.limit for verdict in verdicts.values()}
        for limit in LIMITS:
            if limit.target == target and limit not in met and not options.only:
                print(f"no recorded case meets {limit}")
                fails = True
        counts = Counter(verdict.kind for verdict in verdicts.values())
        print(f"{target}: " + ", ".join(f"{count} {kind}" for kind, count in counts.most_common()))
    return int(fails)


if __name__ == "__main__":
    sys.exit(main())
