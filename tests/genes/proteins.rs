//! `--format protein`, `--format cds`, the lines of GFF3, and `--circular`.

use crate::common::Scratch;

/// Genes on both strands, whose introns lie between codons.
const SPLICED: &str = "alphabet dna
let code = 1
let stops[1] = {TAA, TAG, TGA}
let stops[4] = {TAA, TAG}
state outside emits {C: 0.997, _: rest}
begin -> stationary
outside -> {outside: rest, start: 0.1}
mirror {
    state start emits words {ATG, GTG} label coding
    state codon emits {C: 0.01, _: rest} times 3 except stops[code] label coding
    state stop emits words stops[code] label coding
    state intron emits words {GTAAGTTTTTTTTTTTAG}
    start -> codon -> {codon: rest, intron: 0.1, stop: 0.1}
    intron -> codon
    stop -> outside
    feature mRNA from start to stop
    feature CDS over coding
}";
const FLANK: &str = "CCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCC";
const GENE: &str = "GTGAAAGTGGTAAGTTTTTTTTTTTAGGATGGNARATAA";

fn reversed(bases: &str) -> String {
    let complement = |base| b"TGCANYR"["ACGTNRY".find(base).unwrap()] as char;
    bases.chars().rev().map(complement).collect()
}

fn decode(bases: &str, flags: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("m.hmm", SPLICED);
    (scratch.pipe(&format!("decode m.hmm {flags}"), format!(">s\n{bases}\n"))).ok()
}

fn bodies(fasta: &str) -> Vec<&str> {
    fasta.lines().filter(|it| !it.starts_with('>')).collect()
}

#[test]
fn a_gene_is_spliced_and_translated_on_either_strand() {
    let bases = [FLANK, GENE, FLANK, &reversed(GENE), FLANK].concat();
    assert_eq!(
        decode(&bases, "--format protein"),
        ">s_1 s:41-79 strand=+\nMKVDGX\n>s_4 s:120-158 strand=-\nMKVDGX\n"
    );
    let cds = decode(&bases, "--format cds");
    assert_eq!(bodies(&cds), ["GTGAAAGTGGATGGNARATAA"; 2]);
    let gff3 = decode(&bases, "--format gff3").replace('\t', " ");
    let lines = [
        "s hmmc gene 41 79 . + . ID=gene-s_1",
        "s hmmc mRNA 41 79 . + . ID=s_1;Parent=gene-s_1",
        "s hmmc exon 41 49 . + . ID=exon-s_2;Parent=s_1",
        "s hmmc CDS 41 49 . + 0 ID=s_2;Parent=s_1",
        "s hmmc exon 68 79 . + . ID=exon-s_3;Parent=s_1",
        "s hmmc CDS 68 79 . + 0 ID=s_2;Parent=s_1",
    ];
    assert_eq!(Vec::from_iter(gff3.lines().skip(2).take(6)), lines);
    assert_eq!(
        decode(&bases, "--format gff3 --only CDS").lines().count(),
        6
    );
}

#[test]
fn a_gene_without_its_start_is_read_in_its_frame_and_gets_no_m() {
    let (plus, minus) = (&GENE[4..], &reversed(&GENE[4..]));
    for bases in [[plus, FLANK].concat(), [FLANK, minus].concat()] {
        let protein = decode(&bases, "--format protein");
        assert_eq!(bodies(&protein), ["VDGX"]);
        assert!(protein.contains("partial=true"));
        assert!(decode(&bases, "--format cds").contains("partial=true phase=2\nAAGTGGAT"));
    }
}

#[test]
fn the_genetic_code_follows_the_model() {
    let bases = [FLANK, "ATGAAATGAGGAAGATAA", FLANK].concat();
    assert_eq!(
        bodies(&decode(&bases, "--format protein --set code=4")),
        ["MKWGR"]
    );
    let scratch = Scratch::new();
    let unused = SPLICED.replace("stops[code]", "stops[4]");
    scratch.write("m.hmm", unused);
    scratch.run("compile m.hmm --set code=5 -o m.hmmc").ok();
    let decode = |model| scratch.run(&format!("decode {model} --seq {bases} --format protein"));
    assert_eq!(bodies(&decode("m.hmmc").ok()), ["MKWGS"]);
    scratch.run("check --deny-warnings m.hmm").ok();
    assert!(
        decode("m.hmm --set code=7")
            .fails(1)
            .contains("`7` is not one of 1, 2,")
    );
    assert!(
        decode("examples/lambda.hmm")
            .fails(2)
            .contains("`feature CDS`")
    );
    assert!(
        decode("m.hmm --only CDS")
            .fails(2)
            .contains("each whole CDS")
    );
}

#[test]
fn every_rotation_of_a_circle_gives_the_same_proteins() {
    let bases = [GENE, FLANK, &reversed(GENE), FLANK].concat();
    let rotations =
        (0..bases.len()).map(|at| format!(">r{at}\n{}{}\n", &bases[at..], &bases[..at]));
    let scratch = Scratch::new();
    scratch.write("m.hmm", SPLICED);
    scratch.write("in.fa", String::from_iter(rotations) + ">empty\n");
    let run = |flags| scratch.run(&format!("decode m.hmm in.fa --circular {flags}"));
    for flags in [
        "--format protein",
        "--format protein --confidence --method posterior",
    ] {
        let proteins = run(flags).ok();
        assert_eq!(bodies(&proteins), vec!["MKVDGX"; 2 * bases.len()]);
        assert!(!proteins.contains("partial"));
        assert!(proteins.contains(">r0_1 r0:1-39 ") && proteins.contains(">r1_4 r1:158-196 "));
    }
    let genes = run("--format fasta --only mRNA").ok();
    assert_eq!(bodies(&genes), vec![GENE; 2 * bases.len()]);
    let gff3 = run("--format gff3").ok();
    assert!(gff3.contains("r1\thmmc\tregion\t1\t158\t.\t+\t.\tID=region-r1;Is_circular=true\n"));
    assert!(
        run("--best 2")
            .fails(2)
            .contains("--circular gives one path")
    );
}

#[test]
fn a_run_that_fills_a_circle_is_reported_once() {
    assert_eq!(
        decode(FLANK, "--circular --states"),
        "s\t0\t40\toutside\t0\t.\n"
    );
}

#[test]
fn a_segment_may_reach_far_past_the_origin() {
    let scratch = Scratch::new();
    let bases = ["AT".repeat(100_000), "GC".repeat(500), "AT".repeat(500)].concat();
    let command = "decode examples/cpg_islands.hmm --circular";
    let bed = scratch.pipe(command, format!(">s\n{bases}\n")).ok();
    let place = |line: &str, column| {
        line.split('\t')
            .nth(column)
            .unwrap()
            .parse::<usize>()
            .unwrap()
    };
    let lengths = Vec::from_iter(bed.lines().map(|line| place(line, 2) - place(line, 1)));
    assert_eq!(
        (lengths.len(), lengths.iter().sum()),
        (2, bases.len()),
        "{bed}"
    );
}
