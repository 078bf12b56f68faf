"""The section on gene finding: accuracy on unseen DNA and time, beside Prodigal and AUGUSTUS."""

import gzip
import json
import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product, zip_longest
from pathlib import Path

from .bench import Bench
from .measure import execute
from .report import figure

EXAMPLES = Path(__file__).parents[2] / "examples"
# The last base of E. coli K-12 that is trained on, and the number of fly loci that are not.
HALF = 2_320_826
TEST_LOCI = 100
STOPS = {"+": ("TAA", "TAG", "TGA"), "-": ("TTA", "CTA", "TCA")}
# Prodigal ends a partial gene at its last whole codon, so one this near an edge may be partial.
EDGE = 3
AUGUSTUS = [
    "augustus",
    "--species=fly",
    "--sample=0",
    "--UTR=off",
    "--softmasking=0",
    "--gff3=on",
    "--stopCodonExcludedFromCDS=false",
]


@dataclass(frozen=True)
class Goal:
    peer: str
    # How many times as fast as the peer hmmc must be, and the least that each column may hold.
    faster: float
    percents: tuple[float, ...] = ()


PRODIGAL = Goal("Prodigal", 3)


@dataclass(frozen=True)
class Outcome:
    percents: list[float]
    seconds: float


@dataclass(frozen=True)
class Cds:
    record: str
    # From 0, and exclusive.
    start: int
    end: int
    strand: str


@dataclass(frozen=True)
class Genome:
    """Sequences, and genes without introns."""

    records: dict[str, str]
    genes: list[Cds]

    def cut(self, spans: Iterable[tuple[int, int]]) -> "Genome":
        """Stretches of the only record, each a record of its own."""
        (bases,) = self.records.values()
        records, genes = {}, []
        for start, end in spans:
            name = f"from_{start}"
            records[name] = bases[start:end]
            genes += [
                Cds(name, max(gene.start, start) - start, min(gene.end, end) - start, gene.strand)
                for gene in self.genes
                if gene.start < end and gene.end > start
            ]
        return Genome(records, genes)

    def whole(self, genes: list[Cds]) -> list[Cds]:
        """The genes that no edge of a record cuts."""
        return [g for g in genes if g.start >= EDGE and g.end <= len(self.records[g.record]) - EDGE]


def read_text(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()


def read_fasta(path: Path) -> dict[str, str]:
    records = (text.split("\n") for text in read_text(path).split(">")[1:])
    return {lines[0].split()[0]: "".join(lines[1:]) for lines in records}


def write_fasta(path: Path, records: dict[str, str]) -> Path:
    path.write_text("".join(f">{name}\n{bases}\n" for name, bases in records.items()))
    return path


def read_genes(path: Path) -> list[Cds]:
    """The CDS of a GFF3 file, without pseudogenes."""
    rows = (line.split("\t") for line in read_text(path).splitlines() if "pseudo=true" not in line)
    return [Cds(r[0], int(r[3]) - 1, int(r[4]), r[6]) for r in rows if r[2:3] == ["CDS"]]


def write_genes(path: Path, genes: list[Cds]) -> Path:
    path.write_text("".join(f"{g.record}\t{g.start}\t{g.end}\tCDS\t0\t{g.strand}\n" for g in genes))
    return path


def contigs(start: int, end: int, rng: random.Random) -> Iterable[tuple[int, int]]:
    while start < end:
        length = min(rng.randint(500, 5000), end - start)
        yield start, start + length
        start += length


def low_gc(genome: Genome, rng: random.Random) -> Genome:
    """Turns G to A and C to T at random: 60% outside genes and at third codon positions, and 20%
    at the others. Start and stop codons and the 15 bases before a start stay; no stop is made."""
    ((name, old),) = genome.records.items()
    rates = [0.6] * len(old)
    for gene in genome.genes:
        for place in range(gene.start, gene.end):
            offset = place - gene.start if gene.strand == "+" else gene.end - 1 - place
            if offset % 3 < 2:
                rates[place] = min(rates[place], 0.2)
        left, right = (15, 0) if gene.strand == "+" else (0, 15)
        for edge in range(gene.start - left, gene.start + 3), range(gene.end - 3, gene.end + right):
            for place in edge:
                rates[place % len(old)] = 0
    changes = {"G": "A", "C": "T"}
    new = [changes.get(b, b) if rng.random() < r else b for b, r in zip(old, rates, strict=True)]
    # Twice, since putting back a codon changes those of a gene that overlaps it.
    for gene in genome.genes * 2:
        for place in range(gene.start, gene.end, 3):
            if "".join(new[place : place + 3]) in STOPS[gene.strand]:
                new[place : place + 3] = old[place : place + 3]
    return replace(genome, records={name: "".join(new)})


@dataclass(frozen=True)
class Job:
    """Runs the gene finders in one folder."""

    bench: Bench
    folder: Path

    def train(self, example: str, *inputs: object) -> Path:
        model = self.folder / example
        execute(self.bench.setup.hmmc, "train", EXAMPLES / example, *inputs, "-o", model)
        return model

    @property
    def calls(self) -> Path:
        """Where each gene finder writes."""
        return self.folder / "calls.gff3"

    def decode(self, model: Path, test: Path) -> list[object]:
        flags = ("--format=gff3", "--threads=1", "-o", self.calls)
        return [self.bench.setup.hmmc, "decode", model, test, *flags]

    def seconds(self, command: list[object]) -> float:
        return self.bench.setup.clock.command(*command, seconds=2)

    def percents(self, calls: Path, truth: Path, *keys: tuple[str, str]) -> list[float]:
        """Figures of `hmmc eval`, each named by its level and its column."""
        flags = ("--only", "CDS", "--format", "json")
        lines = execute(self.bench.setup.hmmc, "eval", calls, truth, *flags).splitlines()
        rows = {row["level"]: row for row in map(json.loads, lines)}
        return [100 * rows[level][column] for level, column in keys]

    def compare(self, name: str, ours: Outcome, theirs: Outcome | None, goal: Goal) -> None:
        """Prints hmmc's row, and the peer's if it was run."""
        report = self.bench.report
        pairs = zip_longest(ours.percents, goal.percents, fillvalue=0.0)
        cells = [report.judge(f"{percent:.1f}", percent >= least) for percent, least in pairs]
        faster = report.ratio(theirs.seconds / ours.seconds, goal.faster) if theirs else ""
        report.row(name, "hmmc", *cells, figure(ours.seconds), faster)
        if theirs:
            cells = [f"{percent:.1f}" for percent in theirs.percents]
            report.row("", goal.peer, *cells, figure(theirs.seconds), "")

    def bacterium(self, name: str, model: Path, test: Genome, goal: Goal = PRODIGAL) -> None:
        fasta = write_fasta(self.folder / "test.fa", test.records)
        truth = write_genes(self.folder / "truth.bed", test.whole(test.genes))

        def judged(command: list[object]) -> Outcome:
            seconds = self.seconds(command)
            whole = write_genes(self.folder / "calls.bed", test.whole(read_genes(self.calls)))
            keys = ("3prime", "sensitivity"), ("3prime", "precision"), ("exact", "sensitivity")
            return Outcome(self.percents(whole, truth, *keys), seconds)

        prodigal = ["prodigal", "-q", "-f", "gff", "-i", fasta, "-o", self.calls]
        theirs = judged(prodigal) if self.bench.peers else None
        self.compare(name, judged(self.decode(model, fasta)), theirs, goal)

    def train_bacterium(self, genome: Genome) -> Path:
        fasta = write_fasta(self.folder / "train.fa", genome.records)
        labels = write_genes(self.folder / "train.bed", genome.genes)
        return self.train("bacterial_genes.hmm", fasta, "--labels", labels)


def bacteria(job: Job, data: Path) -> None:
    fasta, annotation = data / "ecoli_K12.fa.gz", data / "ecoli_K12.gff3.gz"
    genome = Genome(read_fasta(fasta), read_genes(annotation))
    ((name, bases),) = genome.records.items()
    rng, rest = random.Random(1), [(HALF, len(bases))]
    job.bench.report.table(
        "Bacterial genes",
        "Trained on the first half of *E. coli* K-12 and tested on the whole genes of the second, "
        "in percent. Prodigal trains itself on the second half, and its time includes that.",
        *("Genome", "Program", "Found by their stop", "Calls that are right", "Exact"),
        *("Seconds", "Faster"),
    )
    region = ("--region", f"{name}:1-{HALF}")
    model = job.train("bacterial_genes.hmm", fasta, "--labels", annotation, *region)
    job.bacterium("*E. coli*", model, genome.cut(rest), replace(PRODIGAL, percents=(92, 95, 80)))
    model = job.train_bacterium(genome.cut([(0, 100_000)]))
    job.bacterium("Trained on 100 kb", model, genome.cut(rest))
    model = job.train("bacterial_genes.hmm", fasta, f"--region={name}:1-300000", "--iterations=20")
    job.bacterium("Trained on 300 kb without labels", model, genome.cut(rest))
    model = job.train_bacterium(genome.cut(contigs(0, HALF, rng)))
    job.bacterium("Contigs of 0.5 to 5 kb", model, genome.cut(contigs(HALF, len(bases), rng)))
    low = low_gc(genome, rng)
    share = sum(map(low.records[name].count, "GC")) / len(bases)
    model = job.train_bacterium(low.cut([(0, HALF)]))
    job.bacterium(f"Mutated to {share:.0%} GC", model, low.cut(rest))


def fly(job: Job, data: Path) -> None:
    loci, annotation = read_fasta(data / "fly_train.fa.gz"), data / "fly_train.gff3.gz"
    order = random.Random(1).sample(list(loci), len(loci))
    folds = [order[first : first + TEST_LOCI] for first in range(0, len(order), TEST_LOCI)]
    job.bench.report.table(
        "Fly genes",
        f"The {len(loci)} loci are shuffled and cut into sets of {TEST_LOCI}. Each set is decoded "
        "by a model trained on the rest; in percent. AUGUSTUS has its own parameters for the fly.",
        *("Loci", "Program", "Exons found", "Exons right", "Bases found", "Bases right"),
        *("Seconds", "Faster"),
    )

    def fasta(file: str, names: Iterable[str]) -> Path:
        return write_fasta(job.folder / file, {name: loci[name] for name in names})

    def run(command: list[object]) -> tuple[float, str]:
        return job.seconds(command), job.calls.read_text()

    def judged(runs: list[tuple[float, str]]) -> Outcome:
        # IDs repeat from one run of AUGUSTUS to the next, but never within a record.
        job.calls.write_text("".join(calls for _, calls in runs))
        names = {name for fold in folds[: len(runs)] for name in fold}
        lines, truth = read_text(annotation).splitlines(keepends=True), job.folder / "truth.gff3"
        truth.write_text("".join(line for line in lines if line.split("\t")[0] in names))
        keys = product(("exact", "base"), ("sensitivity", "precision"))
        return Outcome(job.percents(job.calls, truth, *keys), sum(time for time, _ in runs))

    ours, theirs = [], []
    for fold in folds:
        train, test = fasta("train.fa", (n for n in loci if n not in fold)), fasta("test.fa", fold)
        model = job.train("eukaryotic_genes.hmm", train, "--labels", annotation)
        ours.append(run(job.decode(model, test)))
        if job.bench.peers:
            theirs.append(run([*AUGUSTUS, f"--outfile={job.calls}", test]))
    goal = Goal("AUGUSTUS", 10, (75, 68, 95, 85))
    for name, count in ("The first set", 1), ("All sets", len(folds)):
        job.compare(name, judged(ours[:count]), judged(theirs[:count]) if theirs else None, goal)


def genes(bench: Bench) -> None:
    if bench.data is None:
        print("\nGene finding needs real genomes: give their folder with `--data`.")
        return
    job = Job(bench, bench.setup.folder / "genes")
    job.folder.mkdir(parents=True, exist_ok=True)
    bacteria(job, bench.data)
    fly(job, bench.data)
