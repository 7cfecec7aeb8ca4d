"""Runs the fuzzers, seeded from the tests. Findings go to build-fuzz/fuzz/findings."""

import argparse
import subprocess
import sys

from fuzz.seeds import ROOT, write_seeds

BUILD = ROOT / "build-fuzz/fuzz"
TARGETS = sorted(path.stem for path in (ROOT / "fuzz/targets").glob("*.cpp"))
# With coverage this wide, the entropic schedule would take half of the time.
FLAGS = ["-max_len=16384", "-timeout=20", "-malloc_limit_mb=512", "-entropic=0"]
KEEP_GOING = ["-fork=1", "-ignore_crashes=1", "-ignore_timeouts=1", "-ignore_ooms=1"]


def is_clean(target: str, flags: list[str]) -> bool:
    findings = BUILD / "findings" / target
    findings.mkdir(parents=True, exist_ok=True)
    earlier = set(findings.iterdir())
    command = [str(BUILD / f"fuzz_{target}"), *flags, f"-artifact_prefix={findings}/"]
    status = subprocess.run([*command, BUILD / "corpus" / target], check=False).returncode
    return status == 0 and set(findings.iterdir()) == earlier


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=f"of {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--keep-going", action="store_true", help="do not stop at a finding")
    options = parser.parse_args()

    if not (BUILD / "corpus").exists():
        write_seeds(BUILD / "corpus")
    flags = [*FLAGS, f"-max_total_time={options.seconds}", "-print_final_stats=1"]
    flags += KEEP_GOING if options.keep_going else []
    failed = [target for target in options.targets if not is_clean(target, flags)]
    print(f"findings in: {', '.join(failed)}" if failed else "no findings")
    return len(failed)


if __name__ == "__main__":
    sys.exit(main())
