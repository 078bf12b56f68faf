#!/usr/bin/env python3
"""Runs the workflow on this machine and checks that it gives what a single run gives.

Usage: workflow/compare.py HMMC, with `snakemake` on the PATH.
"""

import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SNAKEFILE = Path(__file__).resolve().with_name("Snakefile")
ROUNDS = 3
GENOMES = ["a.fa", "b.fa", "c with spaces.fa"]
# Each round writes its model to 10 digits, where a single run keeps all 16.
TOLERANCE = 1e-7

TRUTH = """\
alphabet dna
state low emits [0.35, 0.15, 0.15, 0.35]
state high emits order 1 {C: [0.1, 0.2, 0.6, 0.1], _: [0.1, 0.4, 0.4, 0.1]}
begin -> {low, high}
low -> {low: rest, high: 0.005}
high -> {high: rest, low: 0.02}
"""
SKETCH = """\
alphabet dna
state low emits [0.3, 0.2, 0.2, 0.3]
state high emits order 3 {_: [0.2, 0.3, 0.3, 0.2]}
begin -> {low, high}
low -> {low: rest, high: 0.01}
high -> {high: rest, low: 0.01}
"""
TRUE_COUNTS = """\
track depth: count
track ratio: real
tied stay = 0.95
state low emits {depth ~ poisson(2), ratio ~ normal(-1, 1)}
state high emits {depth ~ negbinomial(20, 5), ratio ~ normal(1, 2)}
begin -> fixed {low, high}
low -> {low: stay, high: rest}
high -> {high: stay, low: rest}
"""
NUMBER = re.compile(r"\d+\.\d+(?:e-?\d+)?")


def run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        logs = "".join(log.read_text() for log in folder.rglob("logs/**/*.log"))
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}{logs}")
    return done.stdout


def make_data(folder: Path, hmmc: str) -> None:
    """Writes the genomes, and labels.bed with every second `high` stretch of them."""
    (folder / "truth.hmm").write_text(TRUTH)
    (folder / "sketch.hmm").write_text(SKETCH)
    size = ["--length", "20000", "--count", str(len(GENOMES))]
    fasta = run(folder, hmmc, "generate", "truth.hmm", *size, "--seed", "1", "--truth", "all.bed")
    for genome, record in zip(GENOMES, fasta.split(">")[1:], strict=True):
        (folder / genome).write_text(">" + record)
    stretches = (folder / "all.bed").read_text().splitlines(keepends=True)
    (folder / "labels.bed").write_text("".join([s for s in stretches if "high" in s][::2]))


def are_alike(one: str, other: str) -> bool:
    """Whether two models have the same words, and the same numbers but for rounding."""
    if NUMBER.sub("", one).split() != NUMBER.sub("", other).split():
        return False
    pairs = zip(NUMBER.findall(one), NUMBER.findall(other), strict=True)
    return all(math.isclose(float(a), float(b), rel_tol=TOLERANCE) for a, b in pairs)


def compare(folder: Path, hmmc: str, name: str, settings: dict[str, Any], flags: list[str]) -> None:
    """Trains and decodes through the workflow with `settings`, and in one run with `flags`."""
    config = {"hmmc": hmmc, "model": "sketch.hmm", "genomes": GENOMES, "rounds": ROUNDS}
    (folder / "config.json").write_text(json.dumps(config | {"results": name} | settings))
    run(folder, "snakemake", "-s", str(SNAKEFILE), "--configfile", "config.json", "--cores", "2")

    inputs = settings.get("genomes", GENOMES)
    steps = ["--iterations", str(ROUNDS), "--tolerance", "0"]
    run(folder, hmmc, "train", "sketch.hmm", *inputs, *steps, *flags, "-o", "single.hmm")
    trained = (folder / name / "trained.hmm").read_text()
    if not are_alike(trained, (folder / "single.hmm").read_text()):
        sys.exit(f"{name}: the workflow and a single run give different models")
    decoded = "".join(file.read_text() for file in sorted((folder / name / "decoded").iterdir()))
    single = "".join(run(folder, hmmc, "decode", "single.hmm", file) for file in inputs)
    if "high" not in decoded or decoded != single:
        sys.exit(f"{name}: the workflow and a single run decode differently")
    print(f"{name}: the workflow and a single run agree")


def compare_tables(folder: Path, hmmc: str) -> None:
    """The same for tables, and a model with bare families and a tied number."""
    (folder / "truth.hmm").write_text(TRUE_COUNTS)
    (folder / "bare.hmm").write_text(re.sub(r"\(.*?\)", "", TRUE_COUNTS))
    tables = ["a.tsv", "b.tsv"]
    for seed, table in enumerate(tables):
        run(folder, hmmc, "generate", "truth.hmm", "--length=3000", f"--seed={seed}", "-o", table)
    run(folder, hmmc, "train", "bare.hmm", *tables, "--iterations=0", "-o", "sketch.hmm")
    settings = {"model": "bare.hmm", "rounds": ROUNDS + 1, "genomes": tables, "format": "table"}
    compare(folder, hmmc, "tables", settings, [])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    hmmc = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        make_data(folder, hmmc)
        compare(folder, hmmc, "unlabelled", {}, [])
        settings = {"labels": "labels.bed", "train_flags": "--incomplete", "pseudocount": "0.5"}
        flags = ["--labels", "labels.bed", "--incomplete", "--pseudocount", "0.5"]
        compare(folder, hmmc, "labelled", settings, flags)
        compare_tables(folder, hmmc)


if __name__ == "__main__":
    main()
