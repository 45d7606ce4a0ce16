"""Runs dqrun and its peers on one workload, and prints each figure beside its target. See docs/performance.md."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.cases import CASES


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES), help="the cases to run")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each command (default: 3)")
    parser.add_argument("--scale", type=float, default=1, help="a share of the rows, such as 0.01 for a quick trial")
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path(__file__).parents[1] / "build" / "benchmarks",
        help="where the data and the peers are kept, about 10 GB (default: build/benchmarks)",
    )
    options = parser.parse_args()
    if options.runs < 1 or options.scale <= 0:
        parser.error("--runs and --scale must be above 0")

    options.folder.mkdir(parents=True, exist_ok=True)
    targets = []
    with ExitStack() as cleanup:
        bench = Bench(options.folder.resolve(), options.runs, options.scale, cleanup)
        for name in options.only:
            print(name, flush=True)
            targets += CASES[name](bench)

    print(f"\n{'target':<70}{'measured':>9}{'at most':>9}")
    for target in targets:
        verdict = "" if options.scale != 1 else "met" if target.measured <= target.limit else "MISSED"
        print(f"{target.name:<70}{target.measured:9.2f}{target.limit:9.2f}  {verdict}")
    if options.scale != 1:
        print(f"With {options.scale:g} times the rows, these figures say nothing about the targets.")


if __name__ == "__main__":
    main()
