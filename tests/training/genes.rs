//! Gene annotations as they are downloaded.

use crate::common::Scratch;
use crate::{Run, assert_close, shares, train, train_on};

pub const GENES: &str = "\
alphabet dna
state intergenic emits uniform
begin -> intergenic
intergenic -> {intergenic: 0.9, start: 0.1}
mirror {
    state start emits words {ATG, GTG}
    state exon emits uniform then uniform then uniform except {TAA, TAG, TGA}
    state donor emits words GT
    state intron emits uniform
    state stop emits words {TAA, TAG, TGA}
    start -> exon
    exon -> {exon, donor, stop}
    donor -> intron
    intron -> {intron, exon}
    stop -> intergenic
    feature mRNA from start to stop
    feature CDS over start, exon, stop
}
";

/// A spliced gene on the plus strand at 6..27, and one on the minus strand at 33..41.
const GENOME: &str = concat!(
    "CCCCC",
    "ATGAAC",
    "GTAAAAG",
    "GGCTAA",
    "CCCCCCCC",
    "TCAGTTCAC",
    "CCCCC"
);

pub fn gff(lines: &[(&str, usize, usize, char, &str)]) -> String {
    let line = |(kind, start, end, strand, links): &(&str, _, _, _, &str)| {
        format!("seq\t.\t{kind}\t{start}\t{end}\t.\t{strand}\t.\t{links}\n")
    };
    lines.iter().map(line).collect()
}

fn clean() -> String {
    gff(&[
        ("mRNA", 6, 24, '+', "ID=a"),
        ("CDS", 6, 11, '+', "Parent=a"),
        ("CDS", 19, 24, '+', "Parent=a"),
        ("mRNA", 33, 41, '-', "ID=b"),
        ("CDS", 33, 41, '-', "Parent=b"),
    ])
}

fn counted(labels: &str, flags: &str) -> Run {
    train_on(GENES, GENOME, labels, &format!("--pseudocount 0 {flags}"))
}

#[test]
fn both_strands_are_counted_as_the_plus_strand() {
    let run = counted(&clean(), "");
    assert_close(run.emission("start", 0), &[0.5, 0.5]);
    assert_close(run.emission("exon", 0), &shares(&[2.0, 0.0, 1.0, 0.0]));
    assert_close(run.emission("intron", 0), &shares(&[4.0, 0.0, 1.0, 0.0]));
    assert_close(
        &[
            run.transition("exon", "donor"),
            run.transition("intergenic", "start"),
        ],
        &[1.0 / 3.0, 2.0 / 17.0],
    );
}

#[test]
fn every_source_of_annotations_gives_the_same_model() {
    let ensembl = gff(&[
        ("chromosome", 1, 46, '.', "ID=chromosome:seq"),
        ("gene", 2, 28, '+', "ID=g"),
        ("mRNA", 2, 28, '+', "ID=short;Parent=g"),
        ("CDS", 19, 24, '+', "ID=p1;Parent=short"),
        ("mRNA", 3, 27, '+', "ID=a;Parent=g"),
        ("five_prime_UTR", 3, 5, '+', "Parent=a"),
        ("exon", 3, 11, '+', "Parent=a,short"),
        ("CDS", 6, 11, '+', "ID=p2;Parent=a"),
        ("CDS", 19, 24, '+', "ID=p2;Parent=a"),
        ("mRNA", 1, 30, '+', "ID=noncoding;Parent=g"),
        ("gene", 33, 41, '-', "ID=h"),
        ("CDS", 33, 41, '-', "ID=p3;Parent=h"),
        ("tRNA", 42, 45, '+', "ID=t"),
    ]);
    let without_stops = clean()
        .replace("\t24\t", "\t21\t")
        .replace("\t33\t", "\t36\t");
    let (a, b) = (
        "gene_id \"g\"; transcript_id \"a\";",
        "gene_id \"h\"; transcript_id \"b\";",
    );
    let gtf = gff(&[
        ("CDS", 6, 11, '+', a),
        ("CDS", 19, 21, '+', a),
        ("stop_codon", 22, 24, '+', a),
        ("CDS", 36, 41, '-', b),
    ]);
    let bed12 = "seq 2 27 NM_1 0 + 5 24 0 2 9,9 0,16\nseq 18 24 NM_2 0 + 18 24 0 1 6 0\nseq 30 43 NM_3 0 - 32 41 0 1 13 0\n";
    let flat = "seq 5 24 mRNA 0 +\nseq 5 11 CDS 0 +\nseq 18 24 CDS 0 +\nseq 32 41 mRNA 0 -\nseq 32 41 CDS 0 -\n";
    let expected = counted(&clean(), "").text;
    for (labels, flags) in [
        (&*ensembl, ""),
        (&without_stops, ""),
        (&gtf, ""),
        (bed12, ""),
        (bed12, "--as CDS"),
        (flat, ""),
    ] {
        assert_eq!(counted(labels, flags).text, expected, "{labels}");
    }
    insta::assert_snapshot!(counted(&ensembl, "--iterations 0").report);
}

#[test]
fn a_model_may_leave_the_stop_codon_out_of_its_cds() {
    let source = GENES
        .replace("over start, exon, stop", "over start, exon")
        .replace("start to stop", "start to exon");
    let source = source.replace("    feature mRNA from start to exon\n", "");
    let run = train_on(&source, GENOME, &clean(), "--pseudocount 0");
    run.reports("2  CDS were shortened")
        .reports("and 0 left out");
    assert_close(run.emission("exon", 0), &shares(&[2.0, 0.0, 1.0, 0.0]));
}

#[test]
fn a_feature_that_fits_no_path_counts_neither_as_gene_nor_as_background() {
    for (wrong, right) in [
        ("\t33\t41", "\t32\t41"),
        ("\t33\t41\t.\t-", "\t33\t41\t.\t+"),
    ] {
        let run = counted(&clean().replace(wrong, right), "");
        run.reports("1  features fit no path, and were skipped")
            .reports("(first: line 4, at seq:");
        assert_close(&run.emission("intergenic", 0)[..2], &[0.0, 1.0]);
        assert_close(
            &[run.emission("start", 0)[0], run.transition("exon", "donor")],
            &[1.0, 0.5],
        );
    }
}

#[test]
fn of_two_genes_that_overlap_the_later_is_left_out() {
    let labels = gff(&[
        ("CDS", 3, 17, '+', "ID=a"),
        ("CDS", 10, 24, '+', "ID=b"),
        ("CDS", 27, 35, '+', "ID=c"),
    ]);
    let run = train_on(
        GENES,
        "CCATGCCCCATGCCTAACCCCTAGCCGTGAAATGACC",
        &labels,
        "--pseudocount 0",
    );
    run.reports("1  fit no path beside or across another (first: line 2, at seq:18)")
        .reports("22  symbols are trained on, and 15 left out");
    assert_close(run.emission("start", 0), &[0.5, 0.5]);
}

#[test]
fn a_gene_cut_by_the_region_counts_as_far_as_it_goes() {
    let source = GENES.replace("begin -> intergenic", "begin -> stationary");
    let run = train_on(&source, GENOME, &clean(), "--region seq:9-38");
    run.reports("2  features give counts")
        .reports("30  symbols are trained on, and 0 left out");
}

#[test]
fn what_decode_writes_fits_the_model_that_wrote_it() {
    let scratch = Scratch::new();
    scratch.write(
        "in.hmm",
        GENES
            .replace("begin -> intergenic", "begin -> stationary")
            .replace(
                "intergenic emits uniform",
                "intergenic emits [0.4, 0.1, 0.1, 0.4]",
            ),
    );
    scratch
        .run("generate in.hmm --length 300 --count 20 --seed 3 -o in.fa")
        .ok();
    for format in ["bed", "gff3", "path", "bed --states"] {
        scratch
            .run(&format!("decode in.hmm in.fa --format {format} -o labels"))
            .ok();
        train(&scratch, "in.hmm in.fa --labels labels --iterations 2")
            .reports("symbols are trained on, and 0 left out");
    }
}

#[test]
fn a_gene_that_an_edge_cuts_may_end_in_the_letters_of_a_stop_codon() {
    let scratch = Scratch::new();
    // Out of frame, the gene ends in TAA TAG.
    scratch
        .write("in.hmm", GENES)
        .write("in.fa", ">seq\nCCCCCATGTTAATAGNNN\n");
    let lines = [
        ("mRNA", 6, 15, '+', "ID=a;end_range=15,."),
        ("CDS", 6, 15, '+', "Parent=a;end_range=15,."),
    ];
    scratch.write("labels", gff(&lines));
    train(
        &scratch,
        "in.hmm in.fa --gap 3 --labels labels --iterations 1",
    )
    .reports("there is no data for `donor`, `intron`, `stop`");
}

/// Three whole genes at 3..11, 14..22 and 25..33.
const OPERON: &str = "CCATGAAATAACCATGCCCTAGCCGTGGGGTGACC";

#[test]
fn each_cds_of_an_operon_is_a_gene() {
    let cds = |[a, b, c]: [&str; 3]| {
        gff(&[
            ("CDS", 3, 11, '+', a),
            ("CDS", 14, 22, '+', b),
            ("CDS", 25, 33, '+', c),
        ])
    };
    let counted = |labels: &str| train_on(GENES, OPERON, labels, "--pseudocount 0");
    let expected = counted(&cds(["Parent=a", "Parent=b", "Parent=c"]));
    let own_ids = cds(["ID=a;Parent=t", "ID=b;Parent=t", "ID=c;Parent=t"]);
    for labels in [
        gff(&[("mRNA", 1, 35, '+', "ID=t;Parent=g,h")]) + &own_ids,
        gff(&[("mRNA", 3, 33, '+', "ID=t")]) + &own_ids,
        cds(["Parent=t"; 3]),
    ] {
        assert_eq!(counted(&labels).text, expected.text, "{labels}");
    }
}

#[test]
fn genes_of_one_transcript_that_overlap_are_no_isoforms() {
    let labels = gff(&[
        ("CDS", 3, 17, '+', "ID=a;Parent=t"),
        ("CDS", 10, 24, '+', "ID=b;Parent=t"),
    ]);
    let run = train_on(GENES, "CCATGCCCCATGCCTAACCCCTAGCC", &labels, "");
    run.reports("11  symbols are trained on, and 15 left out");
    assert!(!run.report.contains("isoform"), "{}", run.report);
}

#[test]
fn a_shorter_isoform_is_not_background() {
    let labels = clean()
        + &gff(&[
            ("CDS", 2, 3, '+', "Parent=s"),
            ("CDS", 19, 24, '+', "Parent=s"),
        ]);
    counted(&labels, "")
        .reports("2  lie in a shorter isoform, outside the one that is kept (first: seq:2)");
}

#[test]
fn a_trans_spliced_gene_takes_only_its_pieces_out() {
    let genome = format!("CCATGAAAC{OPERON}CCCTAACC");
    for second_strand in ['+', '-'] {
        let labels = gff(&[
            ("CDS", 3, 8, '+', "ID=p;Parent=t"),
            ("CDS", 45, 50, second_strand, "ID=p;Parent=t"),
            ("CDS", 12, 20, '+', "Parent=a"),
            ("CDS", 23, 31, '+', "Parent=b"),
            ("CDS", 34, 42, '+', "Parent=c"),
        ]);
        train_on(GENES, &genome, &labels, "")
            .reports("3  features give counts")
            .reports("40  symbols are trained on, and 12 left out");
    }
}

#[test]
fn a_gene_across_the_origin_counts_once_at_both_ends() {
    let source = GENES.replace("begin -> intergenic", "begin -> stationary");
    let labels = gff(&[
        ("region", 1, 16, '+', "Is_circular=true"),
        ("CDS", 11, 22, '+', "ID=a"),
    ]);
    train_on(&source, "CCCTAACCCCATGAAA", &labels, "")
        .reports("1  features give counts")
        .reports("16  symbols are trained on, and 0 left out");
}

#[test]
fn every_format_of_a_path_through_gaps_can_be_scored() {
    let scratch = Scratch::new();
    let model = GENES
        .replace("begin -> intergenic", "begin -> stationary")
        .replace(
            "intergenic emits uniform",
            "intergenic emits [0.45, 0.05, 0.05, 0.45]",
        )
        .replace(
            "intron emits uniform",
            "intron emits [0.02, 0.94, 0.02, 0.02]",
        )
        .replace("{intron, exon}", "{intron: 0.95, exon: rest}");
    scratch.write("in.hmm", model);
    let fasta = scratch
        .run("generate in.hmm --length 600 --count 20 --seed 5")
        .ok();
    // A gap after each line cuts genes anywhere.
    let line = |it: &str| format!("{it}{}\n", if it.starts_with('>') { "" } else { "NNN" });
    scratch.write("in.fa", fasta.lines().map(line).collect::<String>());
    let scores = |format: &str| {
        scratch
            .run(&format!(
                "decode in.hmm in.fa --gap 3 --format {format} -o labels"
            ))
            .ok();
        scratch
            .run("score in.hmm in.fa --gap 3 --labels labels")
            .ok()
    };
    assert_eq!(scores("gff3"), scores("bed"));
    for format in ["gff3", "gff3 --only CDS", "gff3 --only mRNA", "path"] {
        assert!(!scores(format).contains("inf"), "{format}");
    }
}

#[test]
fn the_lines_of_one_cds_share_an_id() {
    let scratch = Scratch::new();
    let ids = |model: &str, sequence: &str, flags: &str| {
        scratch.write("in.hmm", model);
        let gff3 = scratch
            .run(&format!(
                "decode in.hmm --seq {sequence} --format gff3 {flags}"
            ))
            .ok();
        let coding = gff3.lines().filter(|line| line.contains("\tCDS\t"));
        Vec::from_iter(coding.filter_map(|it| it.rsplit('\t').next())).join(" ")
    };
    let model = counted(&clean(), "").text;
    assert_eq!(
        ids(&model, GENOME, "--only CDS"),
        "ID=seq_2 ID=seq_2 ID=seq_5"
    );
    assert_eq!(
        ids(&model, GENOME, ""),
        "ID=seq_2;Parent=seq_1 ID=seq_2;Parent=seq_1 ID=seq_5;Parent=seq_4"
    );
    let operon = "\
alphabet dna
state first emits A
state coding emits words CC
state between emits G
state last emits T
begin -> first
first -> coding
coding -> {between, last}
between -> coding
last -> first
feature operon from first to last
feature CDS from coding to coding
";
    assert_eq!(ids(operon, "ACCGCCT", "--only CDS"), "ID=seq_2 ID=seq_3");
}

#[test]
fn a_feature_may_reach_far_past_its_record() {
    let labels = clean().replace("\t33\t41", "\t32\t1000000000");
    counted(&labels, "").reports("1  features fit no path");
}
