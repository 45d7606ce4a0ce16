"""Timing whole processes."""

import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

_NO_TELEMETRY = {"DO_NOT_TRACK": "1", "SODA_CORE_TELEMETRY_ENABLED": "false"}
# A child's peak memory starts at its parent's, so the parent is a small process of its own.
_launcher = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    gigabytes: float
    output: str = ""


def timed(command: list[str | Path], folder: Path, statuses: tuple[int, ...] = (0,)) -> Run:
    return _launcher.submit(_run, command, folder, statuses).result()


def typical(runs: list[Run]) -> Run:
    """The median times, and the highest peak of memory."""
    return Run(
        statistics.median(run.seconds for run in runs),
        statistics.median(run.cpu_seconds for run in runs),
        max(run.gigabytes for run in runs),
    )


def _run(command: list[str | Path], folder: Path, statuses: tuple[int, ...]) -> Run:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment | _NO_TELEMETRY, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode not in statuses:
            raise RuntimeError(f"{command} ended with {process.returncode}:\n{out.read()[-3000:]}{err.read()}")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e9, out.read())
