//! `hmmc decode`.

use crate::{assert_close, assert_says, column, numbers, scratch};
use serde_json::{Value, json};

/// A gene with an intron on the plus strand, and one without on the minus strand.
const TWO_GENES: &str = "CCATGAAAGTTAGAAATAACCTTATTTCATCC";

fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn decode_genes(flags: &str) -> String {
    scratch()
        .run(&format!("decode genes.hmm --seq {TWO_GENES} {flags}"))
        .ok()
}

#[test]
fn json_holds_the_path_and_its_probability() {
    let scratch = scratch();
    let found = &json_lines(&scratch.run("decode strict.hmm --seq AC --format json").ok())[0];
    assert_close(&[found["ln_p"].as_f64().unwrap()], &[0.125_f64.ln()]);
    let segments = json!([
        {"name": "weak", "start": 0, "end": 1, "strand": "."},
        {"name": "strong", "start": 1, "end": 2, "strand": "."},
    ]);
    assert_eq!(
        json_lines(
            &scratch
                .run("decode strict.hmm --seq AC --format json --method posterior")
                .ok()
        ),
        [json!({"sequence": "seq", "length": 2, "ln_p": null, "segments": segments})]
    );
}

#[test]
fn long_names_in_a_path_have_spaces_between_them() {
    let path = scratch()
        .run("decode examples/fever.hmm --seq normal,cold,dizzy --format path")
        .ok();
    assert_eq!(path, ">seq\nHealthy Healthy Fever\n");
}

#[test]
fn a_written_path_scores_as_decoded() {
    let scratch = scratch();
    let input = "examples/lambda.hmm examples/data/hg38_chr16_210kb_softmasked.fa.gz";
    scratch
        .run(&format!("decode {input} --format path -o best.path"))
        .ok();
    let decoded = json_lines(&scratch.run(&format!("decode {input} --format json")).ok());
    let scored = scratch
        .run(&format!("score {input} --labels best.path"))
        .ok();
    assert_close(
        &numbers(&scored, 2),
        &[decoded[0]["ln_p"].as_f64().unwrap()],
    );
}

#[test]
fn features_have_strands() {
    assert_eq!(
        decode_genes(""),
        "seq\t2\t19\tmRNA\t0\t+\nseq\t2\t8\tCDS\t0\t+\nseq\t13\t19\tCDS\t0\t+\n\
         seq\t21\t30\tmRNA\t0\t-\nseq\t21\t30\tCDS\t0\t-\n"
    );
    assert_eq!(decode_genes("--method posterior"), decode_genes(""));
    assert_eq!(column(&decode_genes("--only intron"), 1), ["8"]);
    assert_eq!(column(&decode_genes("--states --only -codon"), 1), ["24"]);
}

#[test]
fn gff3_has_parents_phases_and_partial_marks() {
    assert_eq!(
        decode_genes("--format gff3 --region seq:4-20"),
        "##gff-version 3\n##sequence-region seq 4 20\n\
         seq\thmmc\tgene\t4\t19\t.\t+\t.\tID=gene-seq_1;partial=true;start_range=.,4\n\
         seq\thmmc\tmRNA\t4\t19\t.\t+\t.\tID=seq_1;Parent=gene-seq_1;partial=true;start_range=.,4\n\
         seq\thmmc\texon\t4\t8\t.\t+\t.\tID=exon-seq_2;Parent=seq_1;partial=true;start_range=.,4\n\
         seq\thmmc\tCDS\t4\t8\t.\t+\t2\tID=seq_2;Parent=seq_1;partial=true;start_range=.,4\n\
         seq\thmmc\texon\t14\t19\t.\t+\t.\tID=exon-seq_3;Parent=seq_1\n\
         seq\thmmc\tCDS\t14\t19\t.\t+\t0\tID=seq_2;Parent=seq_1\n"
    );
    assert!(!decode_genes("--format gff3 --only CDS").contains("Parent"));
}

#[test]
fn names_stay_text() {
    let scratch = scratch();
    scratch.write("odd.hmm", crate::STRICT.replace("weak", r#""5% \"a\";é""#));
    let decode = |format: &str| {
        scratch
            .pipe(
                &format!("decode odd.hmm --format {format}"),
                ">#a;b=é,%\nA\n",
            )
            .ok()
    };
    assert_eq!(
        decode("gff3").lines().last().unwrap(),
        "%23a%3Bb%3D%C3%A9%2C%25\thmmc\t5%25 \"a\";é\t1\t1\t.\t.\t.\tID=#a%3Bb%3Dé%2C%25_1"
    );
    assert_eq!(
        json_lines(&decode("json"))[0]["segments"][0]["name"],
        "5% \"a\";é"
    );
    assert_says(
        &scratch
            .pipe("decode odd.hmm --format gff3", ">a\nA\n>a\nC\n")
            .fails(1),
        "two records are named `a`",
    );
}

#[test]
fn a_name_with_a_hash_is_no_comment_in_bed() {
    let scratch = scratch();
    scratch
        .write("m.hmm", crate::STRICT)
        .write("in.fa", ">#1\nAA\n");
    for command in [
        "decode",
        "decode --confidence",
        "posterior --only weak --format bedgraph",
    ] {
        let lines = scratch.run(&format!("{command} m.hmm in.fa")).ok();
        assert!(lines.starts_with("%231\t0\t"), "{lines}");
    }
    scratch.run("decode m.hmm in.fa -o out.bed").ok();
    scratch
        .run("decode m.hmm in.fa --format gff3 -o out.gff3")
        .ok();
    assert_says(
        &scratch.run("eval out.bed out.gff3").ok(),
        "weak\tbase\t1.0\t1.0",
    );
}

#[test]
fn fasta_reads_each_segment_along_its_strand() {
    assert_eq!(
        decode_genes("--format fasta --only mRNA"),
        ">seq:3-19 mRNA strand=+\nATGAAAGTTAGAAATAA\n>seq:22-30 mRNA strand=-\nATGAAATAA\n"
    );
    let long_gene = format!("CCTTA{}CATCC", "TTT".repeat(30_000));
    let fasta = scratch()
        .pipe("decode genes.hmm --format fasta --only CDS", long_gene)
        .ok();
    assert!(fasta.lines().skip(1).collect::<String>() == format!("ATG{}TAA", "AAA".repeat(30_000)));
}

#[test]
fn exons_stay_or_go_with_their_gene() {
    assert_eq!(
        column(&decode_genes("--min-length 10"), 3),
        ["mRNA", "CDS", "CDS"]
    );
    assert_eq!(
        column(&decode_genes("--min-length 7 --only CDS"), 1),
        ["21"]
    );
    assert_eq!(decode_genes("--only CDS,mRNA"), decode_genes(""));
}

#[test]
fn confidence_is_the_mean_posterior() {
    let scratch = scratch();
    let input = "examples/lambda.hmm examples/data/lambda.fa --only gc_rich";
    let posteriors = numbers(&scratch.run(&format!("posterior {input}")).ok(), 3);
    let bed = scratch.run(&format!("decode {input} --confidence")).ok();
    let json = scratch.run(&format!("decode {input} --confidence --format json"));
    let segments = &json_lines(&json.ok())[0]["segments"];
    let mut sure = Vec::new();
    for (index, line) in bed.lines().enumerate() {
        let [start, end, score] =
            [1, 2, 4].map(|index| column(line, index)[0].parse::<usize>().unwrap());
        let mean = posteriors[start..end].iter().sum::<f64>() / (end - start) as f64;
        // Both sides are rounded to 6 decimals.
        assert!((segments[index]["confidence"].as_f64().unwrap() - mean).abs() < 1e-6);
        assert_eq!(score, (mean * 1000.0).round() as usize);
        sure.extend((mean >= 0.9).then(|| column(line, 1)[0]));
    }
    assert!(!sure.is_empty() && sure.len() < bed.lines().count());
    assert_eq!(
        column(
            &scratch
                .run(&format!("decode {input} --min-posterior 0.9"))
                .ok(),
            1
        ),
        sure
    );
    let of_features = decode_genes("--confidence");
    assert!(column(&of_features, 4).iter().all(|&score| score == "1000"));
}

#[test]
fn the_best_paths_come_in_order() {
    let scratch = scratch();
    let paths = scratch
        .run("decode coin.hmm --seq HT --best 9 --format path")
        .ok();
    assert_eq!(
        Vec::from_iter(paths.lines().skip(1).step_by(2)),
        ["FF", "BF", "BB", "FB"]
    );
    let lines = json_lines(
        &scratch
            .run("decode coin.hmm --seq HT --best 2 --format json")
            .ok(),
    );
    let ln_p = Vec::from_iter(lines.iter().map(|line| line["ln_p"].as_f64().unwrap()));
    assert_close(&ln_p, &[0.1_f64.ln(), 0.045_f64.ln()]);
}

#[test]
fn a_printed_seed_repeats_a_sample() {
    let scratch = scratch();
    let command = "decode coin.hmm --seq HTHHHTHH --sample 20 --format json";
    let first = scratch.run(command);
    let again = scratch.run(&format!(
        "{command} {}",
        first.stderr.strip_prefix("using").unwrap()
    ));
    assert_eq!(first.stdout.lines().count(), 20);
    assert_eq!(first.ok(), again.ok());
}

#[test]
fn a_record_without_a_path_stops_no_other() {
    let scratch = scratch();
    scratch.write("in.fa", ">a\nACG\n>b\nC\n");
    for flags in [
        "",
        "--method posterior",
        "--best 1",
        "--sample 1",
        "--min-posterior 0.5",
    ] {
        let message = scratch
            .run(&format!("decode -q strict.hmm in.fa -o out.bed {flags}"))
            .fails(1);
        assert_eq!(
            message,
            "error: the model cannot emit record `a`: no path reaches position 3 (`G`)\n"
        );
        assert!(scratch.read("out.bed").ends_with("b\t0\t1\tstrong\n"));
    }
    assert_says(
        &scratch
            .run("decode examples/splice_site.hmm --seq CG")
            .fails(1),
        "no path reaches `end`",
    );
}

#[test]
fn slips_in_the_flags_are_explained() {
    let scratch = scratch();
    let decode = |flags: &str| scratch.run(&format!("decode coin.hmm --seq HT {flags}"));
    assert_says(&decode("--only baised").fails(1), "did you mean `biased`?");
    assert_says(&decode("--only B").fails(1), "add --states");
    assert_says(
        &decode("--format path --only fair").fails(2),
        "cannot go with --only",
    );
    assert_says(
        &decode("--method posterior --best 2").fails(2),
        "cannot go with --best",
    );
    assert_says(&decode("--min-posterior 90").fails(2), "from 0 to 1");
}

/// BED is written a stretch at a time, and JSON in one go.
#[test]
fn a_long_path_has_the_same_segments_in_bed_as_in_json() {
    let scratch = scratch();
    let model = "alphabet dna\nstate weak emits {A, T}\nstate strong emits {C, G}\n\
        begin -> uniform\nweak -> uniform\nstrong -> uniform\n";
    scratch.write("bases.hmm", model);
    let (gap, long_run) = ("N".repeat(70_000), "A".repeat(200_000));
    let mixed = "ACCGTTAG".repeat(20_000);
    scratch.write(
        "long.fa",
        format!(">s\n{mixed}{gap}{long_run}{mixed}{gap}C\n"),
    );
    for flags in ["", "--only weak --min-length 2"] {
        let decode = |format| {
            scratch
                .run(&format!(
                    "decode bases.hmm long.fa {flags} --format {format}"
                ))
                .ok()
        };
        let line = |it: &Value| {
            format!(
                "s\t{}\t{}\t{}\n",
                it["start"],
                it["end"],
                it["name"].as_str().unwrap()
            )
        };
        let json = &json_lines(&decode("json"))[0];
        let lines: Vec<_> = json["segments"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect();
        assert!(lines.len() > 10_000);
        assert!(decode("bed") == lines.concat(), "{flags}");
    }
}

#[test]
fn silent_states_are_listed_between_the_others() {
    let source = "alphabet {a, b}
state A emits {a: 1}
state B emits {b: 1}
silent skip, again, done
begin -> {A, skip}
skip -> B
A -> {again, B}
again -> A
B -> {B, done}
done -> end";
    let scratch = scratch();
    scratch.write("silent.hmm", source);
    let decode = |flags: &str| scratch.run(&format!("decode silent.hmm --silent {flags}"));
    let path = decode("--seq aabb --format path").ok();
    assert_eq!(path, ">seq\nA again A B B done\n");
    let bed = "seq\t0\t0\tskip\nseq\t0\t2\tB\nseq\t2\t2\tdone\n";
    assert_eq!(decode("--seq bb").ok(), bed);
    assert_eq!(decode("--seq bb --only skip").ok(), "seq\t0\t0\tskip\n");
    assert_says(
        &decode("--seq b --sample 1 --seed 1").fails(2),
        "best paths",
    );
    assert_says(&decode("--seq b --format gff3").fails(2), "no position");
}

#[test]
fn the_best_paths_differ_in_their_states() {
    let command = format!(
        "decode examples/bacterial_genes.hmm --best 40 --format path --seq {}",
        TWO_GENES.repeat(4)
    );
    let text = scratch().run(&command).ok();
    let paths: std::collections::HashSet<_> = text.lines().skip(1).step_by(2).collect();
    assert_eq!(paths.len(), 40);
}

#[test]
fn too_many_best_paths_are_refused() {
    let source = "alphabet dna\nfor i in 1..100 {\nstate s[i] emits uniform\ns[i] -> uniform\n}\nbegin -> uniform";
    let scratch = scratch();
    scratch.write("dense.hmm", source);
    let command = format!(
        "decode dense.hmm --best 1000000 --seq {}",
        "ACGT".repeat(100)
    );
    assert_says(&scratch.run(&command).fails(1), "ask for 100000 at most");
}
