"""The section on a protein search: an imported HMMER profile beside `hmmsearch --max`."""

from pathlib import Path

import numpy as np

from .bench import Bench
from .measure import execute
from .report import figure

RESIDUES = 500_000
AMINO_ACIDS = np.array(list("ACDEFGHIKLMNPQRSTVWY"))


def search(bench: Bench) -> None:
    setup, folder = bench.setup, bench.setup.folder / "search"
    folder.mkdir(exist_ok=True)
    profile, members, others = _globins(bench.data) if bench.data else _drawn(setup.seed, folder)
    model, proteins = folder / "imported.hmm", folder / "proteins.fa"
    execute(setup.hmmc, "import", profile, "-o", model)
    worst, best = min(_bits(bench, model, members)), max(_bits(bench, model, others))
    if worst <= best:
        bench.report.wrong.append("search: a member of the family scores below another protein")

    once = members.read_text() + others.read_text()
    size = sum(len(line) for line in once.splitlines() if not line.startswith(">"))
    copies = max(1, round(setup.scaled(RESIDUES) / size))
    proteins.write_text(once * copies)

    def ns(*command: object) -> float:
        return setup.clock.command(*command, seconds=0.5) / (size * copies) * 1e9

    note = (
        f"Whole commands on one core: `{profile.name}` against {size * copies:,} residues. The"
        f" family's lowest score is {worst:.1f} bits and the other proteins' highest {best:.1f}."
        " `hmmsearch --max`, in single precision, gives scores and domains at once. Target: 1×."
    )
    bench.report.table("Profile search", note, "Command", "ns a residue", "Times hmmsearch")
    score = ns(setup.hmmc, "score", model, proteins, "--threads=1")
    decode = ns(setup.hmmc, "decode", model, proteins, "--threads=1", "--only=domain")
    rows = {"`score`": score, "`decode --only domain`": decode, "both": score + decode}
    theirs = ns("hmmsearch", "--max", "--noali", "--cpu=0", profile, proteins) if bench.peers else 0
    for title, ours in rows.items():
        bench.report.row(
            title, figure(ours), bench.report.ratio(theirs / ours, 1) if theirs else ""
        )
    if theirs:
        bench.report.row("`hmmsearch --max`", figure(theirs), "")


def _bits(bench: Bench, model: Path, proteins: Path) -> list[float]:
    rows = execute(bench.setup.hmmc, "score", model, proteins).splitlines()[1:]
    return [float(row.split("\t")[-1]) for row in rows]


def _globins(data: Path) -> tuple[Path, Path, Path]:
    return data / "globins4.hmm", data / "globins45.fa", data / "nonglobins.fa"


def _drawn(seed: int, folder: Path) -> tuple[Path, Path, Path]:
    """A profile of a made-up family, its members, and unrelated proteins."""
    rng = np.random.default_rng(seed)
    ancestor, changes = rng.choice(AMINO_ACIDS, 150), rng.choice(AMINO_ACIDS, (45, 150))
    sets = {
        folder / "members.fa": np.where(rng.random(changes.shape) < 0.5, ancestor, changes),
        folder / "others.fa": rng.choice(AMINO_ACIDS, (94, 400)),
    }
    for path, proteins in sets.items():
        path.write_text("".join(f">{path.stem}{i}\n{''.join(p)}\n" for i, p in enumerate(proteins)))
    members, others = sets
    execute("hmmbuild", "--amino", "--informat=afa", folder / "drawn.hmm", members)
    return folder / "drawn.hmm", members, others
