"""The sections on the largest and the smallest jobs: memory, scaling, starting and compiling."""

from pathlib import Path

from .bench import Bench
from .case import Case
from .measure import added_megabytes, peak_megabytes
from .report import figure

JOBS = {
    "viterbi": ["decode"],
    "posterior": ["decode", "--method=posterior"],
    "baum-welch": ["train", "--iterations=1"],
}


def memory(bench: Bench) -> None:
    note = (
        "Whole commands on one record and one core. Targets: 2 bytes a symbol plus 64 MB with 8"
        " states, and 500 MB with 1,000; a symbol of the long record takes at most 1.5 times as"
        " long as one of the short. hmmlearn's figure is what a call on a million symbols adds to"
        " its process, multiplied up."
    )
    columns = ("Shape", "Symbols", "Operation", "ns a symbol", "Peak MB", "hmmlearn's MB")
    bench.report.table("Memory and scaling", note, *columns)
    for case in bench.cases():
        if case.shape.name == "dense-8":
            _scaling(bench, case)
        elif case.shape.name == "sparse-1000":
            size = bench.setup.scaled(10_000_000)
            fasta = case.fasta(size)
            for operation in bench.chosen("viterbi", "posterior"):
                ns, peak = _weigh(case, operation, fasta, size)
                cells = (figure(ns), bench.report.judge(figure(peak), peak < 500), "")
                bench.report.row(case.shape.name, f"{size:,}", operation, *cells)


def _scaling(bench: Bench, case: Case) -> None:
    operations = bench.chosen(*JOBS)
    per_symbol = {operation: _peer_megabytes(bench, case, operation) for operation in operations}
    short: dict[str, float] = {}
    for size in map(bench.setup.scaled, (25_000_000, 250_000_000)):
        fasta = case.fasta(size)
        for operation in operations:
            ns, peak = _weigh(case, operation, fasta, size)
            cells = (
                bench.report.judge(figure(ns), ns <= 1.5 * short.setdefault(operation, ns)),
                bench.report.judge(figure(peak), peak <= 2 * size / 1e6 + 64),
                figure(per_symbol[operation] * size) if bench.peers else "",
            )
            bench.report.row(case.shape.name, f"{size:,}", operation, *cells)
        fasta.unlink()


def _weigh(case: Case, operation: str, fasta: Path, size: int) -> tuple[float, float]:
    """ns a symbol and peak megabytes."""
    setup, output = case.setup, case.folder / "output"
    start = setup.clock.now()
    flags = ("--threads=1", "-o", output)
    peak = peak_megabytes(setup.hmmc, *JOBS[operation], case.source, fasta, *flags)
    ns = (setup.clock.now() - start) / size * 1e9
    output.unlink()
    return ns, peak


def _peer_megabytes(bench: Bench, case: Case, operation: str) -> float:
    # JAX keeps the buffers of earlier calls, so what one call adds says nothing about it.
    peers = [peer for peer in bench.peers if peer.name == "hmmlearn"]
    calls = [peer.calls(case.model, case.records, operation)[0] for peer in peers]
    return min((added_megabytes(call.run) for call in calls), default=0) / case.size


def startup(bench: Bench) -> None:
    bench.report.table("Starting and compiling", "Whole processes.", "Job", "ms", "Target")
    small, large = bench.case("dense-2").source, bench.setup.folder / "large.hmm"
    large.write_text(_ring(10_000))
    jobs: list[tuple[str, int, list[object]]] = [
        ("`check`, 2 states", 5, ["check", small]),
        ("`decode`, 2 states, 100 symbols", 5, ["decode", small, "--seq", "GATTACAGGC" * 10]),
        ("`compile`, 10,000 states", 1000, ["compile", large, "-o", large.with_suffix(".hmmc")]),
    ]
    for title, target, arguments in jobs:
        ms = bench.setup.clock.command(bench.setup.hmmc, *arguments, seconds=0.3) * 1e3
        bench.report.row(title, bench.report.judge(figure(ms), ms < target), f"{target:,}")


def _ring(states: int) -> str:
    """A model that is written out in full, as training would leave it."""
    lines = ["alphabet dna", "begin -> uniform"]
    for i in range(states):
        lines.append(f"state s{i} emits normalize [{i % 7 + 1}, {i % 11 + 1}, {i % 13 + 1}, 5]")
        ahead, far = (i + 1) % states, (i + 2 + i * i % 997) % states
        lines.append(f"s{i} -> {{s{i}: 0.9, s{ahead}: 0.07, s{far}: 0.03}}")
    return "\n".join(lines) + "\n"
