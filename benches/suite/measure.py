"""Clocks, cores and memory."""

import ctypes
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# Those that the benchmark was started with.
CORES = sorted(os.sched_getaffinity(0))


def has_avx512() -> bool:
    return "avx512f" in Path("/proc/cpuinfo").read_text().split()


@contextmanager
def pinned(cores: int) -> Iterator[None]:
    """Confines this thread, and the threads and processes that it starts, to a few cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES[-cores:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def execute(*command: object) -> str:
    """Runs a program to its end and returns its output. It must succeed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def peak_megabytes(*command: object) -> float:
    """The most memory that a program holds, from GNU time: a child of ours would count ours."""
    with tempfile.NamedTemporaryFile() as report:
        execute("time", "--format=%M", f"--output={report.name}", *command)
        return int(Path(report.name).read_text()) * 1024 / 1e6


def added_megabytes(run: Callable[[], object]) -> float:
    """The most memory that a call adds to this process."""

    def peak() -> int:
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

    # Memory that earlier calls freed would be used again, and not counted.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    run()
    return (peak() - before) * 1024 / 1e6


@dataclass(frozen=True)
class Clock:
    """Elapsed time or, for a busy machine, the CPU time of this process and its children."""

    cpu: bool

    def now(self) -> float:
        if not self.cpu:
            return time.perf_counter()
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    def best(self, run: Callable[[], object], seconds: float = 0) -> float:
        """The least time of a call that is repeated for `seconds`, and at least once."""
        times: list[float] = []
        while not times or sum(times) < seconds:
            start = self.now()
            run()
            times.append(self.now() - start)
        return min(times)

    def command(self, *command: object, seconds: float = 0) -> float:
        return self.best(lambda: execute(*command), seconds)
