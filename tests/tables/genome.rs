//! Genome coordinates, bins and the files of `--track`.

use crate::{messages, read, scratch};

const RUNS: &str =
    "track type=bedGraph\nchr1\t0\t15\t2\nchr1\t15\t20\t4\nchr1\t30\t35\t10\nchr2\t0\t10\t1\n";

#[test]
fn a_segment_runs_from_its_first_row_to_its_last() {
    let table = "pos,chrom,level\n11,c,0\n20,c,0\n500,c,10\n7,d,10\n";
    let scratch = scratch();
    let decode = |flags: &str| {
        scratch
            .pipe(&format!("decode levels.hmm {flags}"), table)
            .ok()
    };
    assert_eq!(
        decode(""),
        "c\t10\t20\tlow\nc\t499\t500\thigh\nd\t6\t7\thigh\n"
    );
    assert_eq!(
        decode("--region c:12-600"),
        "c\t19\t20\tlow\nc\t499\t500\thigh\n"
    );
}

#[test]
fn a_bin_has_the_mean_of_its_bases() {
    let scratch = scratch();
    let bins = [
        "chr1 0 10 2.0",
        "chr1 10 20 3.0",
        "chr1 20 30 NA",
        "chr1 30 35 10.0",
        "chr2 0 10 1.0",
    ];
    assert_eq!(read(&scratch, "levels.hmm --bin 10", RUNS), bins);
    scratch.write("runs.bedGraph", RUNS);
    assert_eq!(
        read(
            &scratch,
            "levels.hmm --bin 10 --track level=runs.bedGraph",
            ""
        ),
        bins
    );
    assert_eq!(
        read(&scratch, "levels.hmm --bin rows", RUNS)[..2],
        ["chr1 0 15 2.0", "chr1 15 20 4.0"]
    );
}

#[test]
fn a_bigwig_file_reads_as_its_bedgraph_does() {
    // pyBigWig wrote this file from the intervals of `RUNS`.
    let (scratch, bigwig) = (scratch(), include_bytes!("runs.bw"));
    scratch.write("runs.bw", bigwig);
    for flags in ["--bin 10", "--bin rows", "--bin 5 --region chr1:11-20"] {
        let expected = read(&scratch, &format!("levels.hmm {flags}"), RUNS);
        for input in ["runs.bw", "--track level=runs.bw"] {
            assert_eq!(
                read(&scratch, &format!("levels.hmm {input} {flags}"), ""),
                expected
            );
        }
    }
}

#[test]
fn a_track_stands_beside_fasta_or_another_track() {
    let scratch = scratch();
    scratch
        .write("d.bg", "x\t0\t2\t0\nx\t2\t3\t25\n")
        .write("s.bg", "x\t0\t10\t1\nx\t10\t20\t9\n")
        .write("w.bed", "x\t10\t20\n");
    let rows = read(&scratch, "depth.hmm --track depth=d.bg", ">x\nACGT\n");
    assert_eq!(rows, ["x 1 A 0", "x 2 C 0", "x 3 G 25", "x 4 T NA"]);
    let rows = read(
        &scratch,
        "walks.hmm --track step=s.bg --track wet=w.bed",
        "",
    );
    assert_eq!(rows, ["x 0 10 1.0 0", "x 10 20 9.0 1"]);
}

#[test]
fn a_binarized_file_has_rows_of_200_bases_and_2_is_missing() {
    let scratch = scratch();
    let states = "state a emits {_ ~ bernoulli(0.1)}\nstate b emits {_ ~ bernoulli(0.9)}";
    scratch.write(
        "m.hmm",
        format!("track H3, CTCF: flag\n{states}\nbegin -> uniform\na -> uniform\nb -> uniform"),
    );
    let rows = read(
        &scratch,
        "m.hmm",
        "cell\tchr7\nCTCF\tWCE\tH3\n0\t0\t1\n2\t1\t0",
    );
    assert_eq!(rows, ["chr7 0 200 1 0", "chr7 200 400 0 NA"]);
}

#[test]
fn faults_are_named() {
    let scratch = scratch();
    scratch.write("runs.bg", RUNS);
    let cases = [
        ("score levels.hmm", RUNS),
        ("score levels.hmm", "chrom,pos,level\nc,20,1\nc,10,1\n"),
        ("score levels.hmm", "chrom,pos,level\nc,0,1\n"),
        ("score levels.hmm", "c\t0\t10\t1\nc\t5\t15\t1\n"),
        ("score levels.hmm", "c\t0\t10\t1\nc\t30\t40\t1\n"),
        ("score levels.hmm --bin 10", "t,level\n1,1\n"),
        ("score levels.hmm --track levl=runs.bg", ""),
        ("score levels.hmm --track level=none.bw", ""),
        ("score walks.hmm runs.bg", ""),
        ("score depth.hmm --track depth=runs.bg", ">other\nACGT\n"),
        (
            "score levels.hmm --label-column tag",
            "level,tag\n1,low\n2,hihg\n",
        ),
    ];
    insta::assert_snapshot!(messages(&scratch, &cases));
}

#[test]
fn coordinates_have_several_usual_names() {
    let scratch = scratch();
    for table in [
        "chr\tstart\tstop\tlevel\nc\t10\t11\t0\n",
        "CHR SNP BP level\nc rs1 11 0\n",
        "CHROM,BIN_START,BIN_END,level\nc,10,11,0\n",
        "seqnames,start,end,width,level\nc,11,11,1,0\n",
        "#'chr'\t'start'\t'end'\t'level'\nc\t10\t11\t0\n",
    ] {
        let bed = scratch.pipe("decode levels.hmm", table).ok();
        assert_eq!(bed, "c\t10\t11\tlow\n", "{table}");
    }
}
