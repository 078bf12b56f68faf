//! `hmmc generate`, run as a user would.

use crate::common::Scratch;

const CHAIN: &str = "visible A, T\nbegin -> A\nA -> {A: 0.9, T: 0.1}\nT -> {T: 0.9, A: 0.1}\n";

const ENDING: &str = "
alphabet {walk, shop}
state sunny emits walk label fine
state rainy emits shop
begin -> {sunny: 0.9, end: 0.1}
sunny -> {sunny: 0.9, rainy: 0.1}
rainy -> {rainy: 0.5, sunny: 0.4, end: 0.1}
";

const GENES: &str = "
alphabet dna
state intergenic emits order 1 uniform
begin -> intergenic
intergenic -> {intergenic: rest, start: 1/50}
mirror {
    state start emits words {ATG}
    state codon emits order 3 uniform then order 3 uniform then order 3 uniform except {TAA, TAG, TGA}
    state stop emits words {TAA, TAG, TGA}
    start -> codon
    codon -> {codon: rest, stop: 1/30}
    stop -> intergenic
    feature CDS from start to stop
}
";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("chain.hmm", CHAIN)
        .write("ending.hmm", ENDING)
        .write("genes.hmm", GENES);
    scratch
}

#[test]
fn the_most_likely_sequence_of_a_chain_keeps_its_letter() {
    let scratch = scratch();
    let text = scratch
        .run("generate chain.hmm --most-likely --length 8 --truth t.bed")
        .ok();
    let (title, sequence) = text.split_once('\n').unwrap();
    let ln_p: f64 = title
        .strip_prefix(">most_likely ln_p=")
        .unwrap()
        .parse()
        .unwrap();
    assert!((ln_p - 7.0 * 0.9f64.ln()).abs() < 1e-12);
    assert_eq!(sequence, "AAAAAAAA\n");
    assert_eq!(scratch.read("t.bed"), "most_likely\t0\t8\tA\n");
}

#[test]
fn the_truth_is_what_decode_finds_where_nothing_is_hidden() {
    let scratch = scratch();
    for (model, flags, report) in [
        ("chain.hmm", "--length 200001 --count 2", ""),
        ("ending.hmm", "--count 700", ""),
        ("ending.hmm", "--length 120 --count 3", "--states"),
    ] {
        scratch
            .run(&format!(
                "generate {model} {flags} {report} --seed 1 -o x.fa --truth x.bed"
            ))
            .ok();
        let decoded = scratch.run(&format!("decode {model} x.fa {report}")).ok();
        assert!(
            decoded.len() > 100 && decoded == scratch.read("x.bed"),
            "{model} {flags}"
        );
    }
}

#[test]
fn a_long_sequence_is_wrapped_at_sixty_symbols() {
    let text = scratch()
        .run("generate genes.hmm --length 2100001 --seed 1")
        .ok();
    let widths: Vec<usize> = text.lines().skip(1).map(str::len).collect();
    assert!(text.starts_with(">seq1\n") && text.ends_with('\n'));
    assert!(widths == [vec![60; 35_000], vec![1]].concat());
}

#[test]
fn genes_on_both_strands_are_open_reading_frames() {
    let scratch = scratch();
    let text = scratch
        .run("generate genes.hmm --length 150000 --seed 2 --truth t.bed")
        .ok();
    let sequence: String = text.lines().skip(1).collect();
    let complement = |base| b"TGCA"[b"ACGT".iter().position(|&known| known == base).unwrap()];
    let (truth, mut strands) = (scratch.read("t.bed"), [0; 2]);
    for line in truth.lines().filter(|line| !line.contains("\t150000\t")) {
        let fields: Vec<&str> = line.split('\t').collect();
        let mut gene =
            sequence.as_bytes()[fields[1].parse().unwrap()..fields[2].parse().unwrap()].to_vec();
        if fields[5] == "-" {
            gene = gene.into_iter().rev().map(complement).collect();
        }
        strands[usize::from(fields[5] == "-")] += 1;
        let stop = gene
            .chunks(3)
            .position(|codon| matches!(codon, b"TAA" | b"TAG" | b"TGA"));
        assert!(
            gene.starts_with(b"ATG") && stop.map(|codon| 3 * codon + 3) == Some(gene.len()),
            "{line}"
        );
    }
    assert!(
        strands.iter().all(|count| (400..650).contains(count)),
        "{strands:?}"
    );
}

#[test]
fn a_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let scratch = scratch();
    for flags in [
        "genes.hmm --length 150 --count 3000",
        "ending.hmm --count 2000",
    ] {
        let on = |threads| {
            let fasta = scratch
                .run(&format!(
                    "generate {flags} --seed 5 --truth t.bed --threads {threads}"
                ))
                .ok();
            (fasta, scratch.read("t.bed"))
        };
        let expected = on(1);
        assert!(on(2) == expected && on(3) == expected, "{flags}");
    }
}

#[test]
fn a_fresh_seed_is_printed_so_that_the_run_can_be_repeated() {
    let scratch = scratch();
    let first = scratch.run("generate chain.hmm --length 500");
    let seed = first.stderr.split_whitespace().last().unwrap();
    assert_eq!(
        scratch
            .run(&format!("generate chain.hmm --length 500 --seed {seed}"))
            .ok(),
        first.stdout
    );
}

#[test]
fn refusals_name_the_cause_and_leave_files_alone() {
    let scratch = scratch();
    scratch.write("kept.fa", "kept").write(
        "far.hmm",
        "visible A\nbegin -> A\nA -> {A: 1, end: 1e-200}\n",
    );
    for (flags, status, cause) in [
        ("chain.hmm", 2, "give --length N"),
        ("chain.hmm --most-likely", 2, "--length"),
        ("ending.hmm --length 1", 1, "no sequence of length 1"),
        (
            "ending.hmm --length 1 --most-likely",
            1,
            "no sequence of length 1",
        ),
        ("far.hmm", 1, "too unlikely to reach `end`"),
        ("chain.hmm --length 5 --truth ./kept.fa", 2, "a file each"),
        ("chain.hmm --length 5 --truth chain.hmm", 2, "is an input"),
    ] {
        let message = scratch
            .run(&format!("generate {flags} -o kept.fa"))
            .fails(status);
        assert!(message.contains(cause), "{flags}: {message}");
        assert_eq!(scratch.read("kept.fa"), "kept");
    }
}
