"""Shows that the memory for reading a file does not grow with its rows, even when every record is bad.

Usage: python -m benchmarks.read_memory [--small ROWS] [--large ROWS]
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.workload import COLUMNS
from dqrun._config.layout import FileLayout

RECORDS = {
    "clean": "{0},{1},2024-01-02,{1} Station Street,Boston,MA,USA,02113,{1}.25,7\n",
    "bad types": "{0},{1},2024-02-30,{1} Station Street,Boston,MA,USA,02113,{1}.255,x\n",
    "ragged": "{0},{1},2024-01-02,{1}, Station Street,Boston,MA,USA,02113,{1}.25,7\n",
}


def read_once(path: Path, rows: int, all_bad: bool) -> tuple[float, float]:
    """Peak megabytes and CPU seconds. Runs in a process of its own, since a process's peak never goes down."""
    from dqrun._files.delivery import read_delivery

    started = time.process_time()
    delivery = read_delivery(path, FileLayout.model_validate({"columns": COLUMNS}), path.parent)
    if (delivery.fault, delivery.received, delivery.rejected) != (None, rows, rows if all_bad else 0):
        raise RuntimeError(f"the file was misread: {delivery}")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10), time.process_time() - started


def measure(kind: str, rows: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "invoice.csv"
        with path.open("w") as file:
            file.write(",".join(COLUMNS) + "\n")
            file.writelines(RECORDS[kind].format(row, row % 50_000) for row in range(rows))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(read_once, path, rows, kind != "clean").result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=1_000_000)
    parser.add_argument("--large", type=int, default=10_000_000)
    sizes = parser.parse_args()
    for kind in RECORDS:
        (small, _), (large, seconds) = measure(kind, sizes.small), measure(kind, sizes.large)
        print(
            f"{kind:<10} {sizes.small:,} rows: {small:.0f} MB   {sizes.large:,} rows: {large:.0f} MB, "
            f"{seconds:.1f} CPU s   ratio {large / small:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
