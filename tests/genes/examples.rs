//! The bacterial and the eukaryotic model under `examples/`.

use crate::common::Scratch;
use std::collections::{HashMap, HashSet};

const BACTERIAL: &str = "examples/bacterial_genes.hmm";
const EUKARYOTIC: &str = "examples/eukaryotic_genes.hmm";
const STOPS: [&str; 3] = ["TAA", "TAG", "TGA"];

fn reverse_complement(bases: &str) -> String {
    let complement = |base| b"TGCA"["ACGT".find(base).unwrap()] as char;
    bases.chars().rev().map(complement).collect()
}

/// Writes `changed.hmm`: a model with every match of some pieces of text replaced.
fn change(scratch: &Scratch, model: &str, changes: &[(&str, &str)]) {
    let source = (changes.iter()).fold(scratch.read(model), |source, (old, new)| {
        assert!(source.contains(old), "{model} has no `{old}`");
        source.replace(old, new)
    });
    scratch.write("changed.hmm", source);
}

/// Trains a model on one genome of a made-up species, and returns the sensitivity and precision of
/// exact CDS in another.
fn accuracy(model: &str, species: &[(&str, &str)]) -> [f64; 2] {
    let scratch = Scratch::new();
    change(&scratch, model, species);
    for (name, seed) in [("known", 1), ("new", 2)] {
        let files = format!("-o {name}.fa --truth {name}.bed");
        let command = format!("generate changed.hmm --length 150000 --seed {seed} {files}");
        scratch.run(&command).ok();
    }
    let train = format!("train {model} known.fa --labels known.bed --iterations 3 -o trained.hmm");
    let outcome = scratch.run(&train);
    assert!(outcome.stderr.contains("and 0 left out"), "{outcome:?}");
    scratch.run("check --deny-warnings trained.hmm").ok();
    scratch.run("decode trained.hmm new.fa -o calls.bed").ok();
    let table = scratch.run("eval calls.bed new.bed --only CDS").ok();
    let exact: Vec<&str> = table.lines().last().unwrap().split('\t').collect();
    assert_eq!(exact[1], "exact");
    [exact[2], exact[3]].map(|share| share.parse().unwrap())
}

#[test]
fn the_bacterial_model_learns_to_find_genes() {
    let species = [
        ("then order 5 uniform", "then [0.1, 0.4, 0.4, 0.1]"),
        ("order 5 uniform", "[0.3, 0.1, 0.5, 0.1]"),
        ("emits order 2 uniform", "emits [0.35, 0.15, 0.15, 0.35]"),
    ];
    let found = accuracy(BACTERIAL, &species);
    assert!(found.iter().all(|&share| share > 0.6), "{found:?}");
}

#[test]
fn the_eukaryotic_model_learns_to_find_exons() {
    let species = [
        ("order 5 uniform except", "[0.05, 0.45, 0.45, 0.05] except"),
        (
            "order 5 uniform\nemission",
            "[0.2, 0.2, 0.5, 0.1]\nemission",
        ),
        ("order 5 uniform", "[0.35, 0.15, 0.15, 0.35]"),
        ("order 1 uniform", "[0.1, 0.1, 0.7, 0.1]"),
    ];
    let found = accuracy(EUKARYOTIC, &species);
    assert!(found.iter().all(|&share| share > 0.6), "{found:?}");
}

#[test]
fn an_intron_can_split_any_codon_but_a_stop() {
    let intron = format!("GT{}AG", "C".repeat(60));
    let (mut fasta, mut bed, mut possible) = (String::new(), String::new(), HashMap::new());
    for number in 0..64 {
        let codon = String::from_iter([16, 4, 1].map(|unit| b"ACGT"[number / unit % 4] as char));
        for (split, strand) in (0..=3).flat_map(|split| [(split, '+'), (split, '-')]) {
            let (left, right) = codon.split_at(split);
            let exons = [format!("ATGCCCCCC{left}"), format!("{right}CCCCCCTAA")];
            let flank = "C".repeat(10);
            let mut bases = [&flank, &exons[0], &intron, &exons[1], &flank]
                .map(String::as_str)
                .concat();
            let mut lengths = exons.map(|exon| exon.len());
            if strand == '-' {
                bases = reverse_complement(&bases);
                lengths.reverse();
            }
            let name = format!("{left}|{right}{strand}");
            let (start, end) = (flank.len(), bases.len() - flank.len());
            fasta += &format!(">{name}\n{bases}\n");
            for (kind, start, end) in [
                ("mRNA", start, end),
                ("CDS", start, start + lengths[0]),
                ("CDS", end - lengths[1], end),
            ] {
                bed += &format!("{name}\t{start}\t{end}\t{kind}\t0\t{strand}\n");
            }
            possible.insert(name, !STOPS.contains(&&*codon));
        }
    }
    let scratch = Scratch::new();
    scratch.write("genes.fa", fasta).write("genes.bed", bed);
    let scores = scratch.run(&format!("score {EUKARYOTIC} genes.fa --labels genes.bed"));
    for row in scores.ok().lines().skip(1) {
        let name = row.split('\t').next().unwrap();
        assert_eq!(possible.remove(name), Some(!row.ends_with("-inf")), "{row}");
    }
    assert!(possible.is_empty());
}

#[test]
fn overlapping_genes_each_keep_their_frame_free_of_stops() {
    let scratch = Scratch::new();
    let short_and_crowded = [
        ("1/300", "1/3"),
        ("typical: 0.12", "typical: 0.6"),
        ("0.08", "0.3"),
        ("open[5]}: 0.02", "open[5]}: 0.4"),
    ];
    change(&scratch, BACTERIAL, &short_and_crowded);
    scratch
        .run("generate changed.hmm --length 20000 --seed 1 -o genome.fa")
        .ok();
    let genome = String::from_iter(scratch.read("genome.fa").lines().skip(1));
    // Paths that are drawn take every route that the sequence allows, and not just the best.
    let decode = "decode changed.hmm genome.fa --sample 20 --seed 1";
    let states = scratch.run(&format!("{decode} --states")).ok();
    let longer = (1..=5).map(|kind| format!("both[{kind}]"));
    for state in longer.chain(["share_1", "share_4", "face_4"].map(String::from)) {
        assert!(states.contains(&state), "no path takes {state}");
    }
    let mut whole = HashSet::new();
    for row in scratch.run(&format!("{decode} --format gff3")).ok().lines() {
        if let [_, _, "CDS", first, last, _, strand, _, attributes] =
            Vec::from_iter(row.split('\t'))[..]
            && !attributes.contains("partial")
        {
            let bases = &genome[first.parse::<usize>().unwrap() - 1..last.parse().unwrap()];
            whole.insert(match strand {
                "-" => reverse_complement(bases),
                _ => bases.to_owned(),
            });
        }
    }
    assert!(whole.len() > 500, "{}", whole.len());
    for gene in whole {
        let mut places = (0..gene.len()).step_by(3);
        let stop = places.find(|&place| STOPS.iter().any(|it| gene[place..].starts_with(it)));
        assert_eq!((&gene[1..3], stop), ("TG", Some(gene.len() - 3)), "{gene}");
    }
}
