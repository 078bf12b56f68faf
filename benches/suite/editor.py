"""The section on the language server: the time from an edit to its diagnostics."""

import json
import statistics
import subprocess
import time
from pathlib import Path
from typing import IO, Any

import numpy as np

from .bench import Bench
from .measure import execute
from .report import figure

EXAMPLES = Path(__file__).parents[2] / "examples"
EDITS = 21
SMALL_MS, TRAINED_MS = 20, 300
URI = "file:///model.hmm"


def editor(bench: Bench) -> None:
    note = (
        "`hmmc lsp` on one core: the elapsed time from sending an edit to reading its diagnostics,"
        f" as the median of {EDITS} edits. Each edit leaves the model valid, so all of it is"
        " compiled and its `expect` lines run. The gene models are trained on their own output."
    )
    bench.report.table("Editor", note, "Model", "Lines", "ms", "Target")
    models = {"98 states, written out": (_written_out(bench.setup.seed), SMALL_MS)}
    for name in ("bacterial_genes", "eukaryotic_genes"):
        models[f"`{name}.hmm`, trained"] = (_trained(bench, name), TRAINED_MS)
    for title, (text, target) in models.items():
        ms = latency_ms(bench.setup.hmmc, text)
        judged = bench.report.judge(figure(ms), ms <= target)
        bench.report.row(title, f"{len(text.splitlines()):,}", judged, str(target))


def latency_ms(hmmc: Path, text: str) -> float:
    with subprocess.Popen([hmmc, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        pipes = server.stdin, server.stdout
        _exchange(*pipes, id=1, method="initialize", params={"capabilities": {}})
        item = {"uri": URI, "languageId": "hmm", "version": 0, "text": text}
        _exchange(*pipes, method="textDocument/didOpen", params={"textDocument": item})
        times = []
        for version in range(1, EDITS + 1):
            top = {"line": 0, "character": 0}
            change = {"range": {"start": top, "end": top}, "text": "# a comment\n"}
            params = {"textDocument": {"uri": URI, "version": version}, "contentChanges": [change]}
            start = time.perf_counter()
            published = _exchange(*pipes, method="textDocument/didChange", params=params)["params"]
            times.append(time.perf_counter() - start)
            if any(found["severity"] == 1 for found in published["diagnostics"]):
                raise SystemExit(f"the editor's model has an error: {published['diagnostics']}")
        _exchange(*pipes, id=2, method="shutdown")
    return statistics.median(times) * 1e3


def _exchange(sink: IO[bytes], source: IO[bytes], **message: object) -> Any:
    """Sends one message and reads one."""
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sink.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sink.flush()
    length = int(source.readline().split(b":")[1])
    source.readline()
    return json.loads(source.read(length))


def _written_out(seed: int) -> str:
    """A model of 200 lines, with no loop."""
    rng, states = np.random.default_rng(seed), 98
    lines = ["model written_out", "alphabet dna", "begin -> stationary", "null uniform"]
    for state in range(states):
        a, c, g = rng.uniform(0.1, 0.3, 3)
        lines.append(f"state S{state} emits {{A: {a:.3f}, C: {c:.3f}, G: {g:.3f}, T: rest}}")
        onward = (f"S{(state + step) % states}: 1/{rng.integers(5, 100)}" for step in (1, 2, 7))
        lines.append(f"S{state} -> {{S{state}: rest, {', '.join(onward)}}}")
    return "\n".join(lines) + "\n"


def _trained(bench: Bench, name: str) -> str:
    setup, model = bench.setup, EXAMPLES / f"{name}.hmm"
    drawn, trained = setup.folder / f"{name}.drawn.fa", setup.folder / f"{name}.trained.hmm"
    execute(setup.hmmc, "generate", model, "--length=200000", f"--seed={setup.seed}", "-o", drawn)
    execute(setup.hmmc, "train", model, drawn, "--iterations=1", "-o", trained)
    return trained.read_text()
