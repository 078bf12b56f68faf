//! Reading annotations as they are really written.

use hmmc::formats::annotation::read;

/// One line a feature: record, name, strand, spans and parent.
fn features(text: &str) -> String {
    let annotation = read(text.as_bytes(), None).unwrap();
    let records = annotation.records.iter();
    let lines = records.flat_map(|record| {
        record.features.iter().map(|it| {
            let parent = it.parent.map_or(String::new(), |parent| {
                format!(" in {}", record.features[parent].name)
            });
            format!(
                "{} {} {:?} {:?}{parent}\n",
                record.name, it.name, it.strand, it.spans
            )
        })
    });
    lines.collect()
}

#[test]
fn bed_reads_the_same_however_it_was_saved() {
    let clean = features("chr1\t10\t20\tisland\nchr2\t0\t5\tsea\n");
    assert_eq!(clean, "chr1 island None [10..20]\nchr2 sea None [0..5]\n");
    for variant in [
        "chr1\t10\t20\tisland\r\n\r\nchr2\t0\t5\tsea",
        "chr1\t10\t20\tisland\rchr2\t0\t5\tsea\r",
        "browser position chr1:1-9\ntrack name=\"x y\"\n# remark\nchr1 10  20 island\nchr2 0 5 sea \n",
        "chrom\tstart\tend\tname\nchr1\t10\t20\tisland\t\t\n\t\t\t\nchr2\t0\t5\tsea\n",
        "\"chrom\",\"start\",\"end\",\"name\"\n\"chr1\",10,20,\"island\"\n,,,\nchr2,0,5,sea\n",
        "chr1\t\t10\t20.0\tisland\nchr2 0\t5\tsea\t0\n",
        "#bin\tchrom\tchromStart\tchromEnd\tname\n585\tchr1\t10\t20\tisland\n9\tchr2\t0\t5\tsea\n",
        ",chrom,start,end,name\n0,chr1,10,20,island\n1,chr2,0,5,sea\n",
        "chr1;10;20;island\nchr1;7;7;nothing\nchr2;0;5;sea\n",
        "chr1\t10\t20\tisland\t10\t3\t7\t60.0\t70.0\t0.9\nchr2\t0\t5\tsea\t0\t.\n",
    ] {
        assert_eq!(features(variant), clean, "{variant:?}");
    }
}

#[test]
fn bed12_is_a_transcript_whose_thick_part_is_its_cds() {
    assert_eq!(
        features(
            "c\t100\t200\tNM_1\t0\t-\t110\t190\t0\t2\t30,20,\t0,80,\nc\t0\t9\tNR_1\t0\t+\t9\t9\t0\t1\t9\t0\n"
        ),
        "c NM_1 Minus [100..130, 180..200]\nc CDS Minus [110..130, 180..190] in NM_1\nc NR_1 Plus [0..9]\n"
    );
}

#[test]
fn gff3_joins_lines_and_stops_at_the_sequences() {
    let text = "\
##gff-version 3
c%3B1\t.\tregion\t1\t900\t.\t+\t.\tID=r
c%3B1\t.\tCDS\t50\t60\t.\t+\t0\tID=x2;Parent=t%2C1,t2
c%3B1\t.\tmRNA\t1\t99\t.\t+\t.\tID=t%2C1;Note=two words
c%3B1\t.\tmRNA\t40\t99\t.\t+\t.\tID=t2
c%3B1\t.\tCDS\t10\t20\t.\t+\t0\tID=x1;Parent=t%2C1
c%3B1\t.\tCDS\t300\t320\t.\t-\t0\tID=y
c%3B1\t.\tCDS\t200\t220\t.\t-\t0\tID=y
###
##FASTA
>c;1
ACGT
";
    let expected = "\
c;1 CDS Plus [9..20, 49..60] in mRNA
c;1 CDS Plus [49..60] in mRNA
c;1 mRNA Plus [0..99]
c;1 mRNA Plus [39..99]
c;1 CDS Minus [199..220, 299..320]
";
    assert_eq!(features(text), expected);
    assert_eq!(
        features(&text.replace('\t', "  ").replace("##gff-version 3\n", "")),
        expected
    );
}

#[test]
fn a_gff3_type_may_be_its_accession() {
    let gene = |[transcript, coding]: [&str; 2]| {
        features(&format!(
            "c\t.\t{transcript}\t1\t9\t.\t+\t.\tID=t\nc\t.\t{coding}\t1\t6\t.\t+\t0\tParent=t\n"
        ))
    };
    assert_eq!(gene(["SO:0000234", "SO:0000316"]), gene(["mRNA", "CDS"]));
}

#[test]
fn an_endless_line_is_refused() {
    let error = read(std::io::BufReader::new(std::io::repeat(b'x')), None).unwrap_err();
    assert!(error.to_string().starts_with("line 1: the line is longer"));
}

#[test]
fn a_feature_across_the_origin_goes_on_at_the_start() {
    let text =
        "c\t.\tregion\t1\t100\t.\t+\t.\tID=c;Is_circular=true\nc\t.\tCDS\t91\t120\t.\t+\t0\tID=x\n";
    assert_eq!(features(text), "c CDS Plus [90..100]\nc CDS Plus [0..20]\n");
}

#[test]
fn gtf_gets_its_parents_and_its_stop_codon() {
    let ids = "gene_id \"g\"; transcript_id \"t\";";
    let text = format!(
        "c\t.\tCDS\t1\t9\t.\t+\t0\t{ids}\nc\t.\tCDS\t21\t29\t.\t+\t0\t{ids}\nc\t.\tstop_codon\t30\t32\t.\t+\t0\t{ids}\n"
    );
    let expected = "\
c CDS Plus [0..9, 20..32] in transcript
c stop_codon Plus [29..32] in transcript
c transcript Plus [0..32] in gene
c gene Plus [0..32]
";
    assert_eq!(features(&text), expected);
}

#[test]
fn paths_may_be_run_together_or_spaced() {
    assert_eq!(
        features(">x\nBBP\nP..B\n"),
        "x B None [0..2]\nx P None [2..4]\nx B None [6..7]\n"
    );
    assert_eq!(
        features(">x ln_p=-3\nup up\n-codon\n"),
        "x up None [0..2]\nx -codon None [2..3]\n"
    );
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let cases = [
        "c\t1\t5\nc\t1\n",
        "c\t1\t5\n\nc\t-1\t5\n",
        "c\t9\t5\n",
        "c\t1\t5\nc\t1\t1.2E+05\n",
        "c\t1\t18446744073709551615\n",
        "c\t0\t50\tx\t0\t+\t0\t50\t0\t2\t10\t0,40\n",
        "c\t0\t50\tx\t0\t+\t0\t50\t0\t2\t10,20\t0,40\n",
        "##gff-version 3\nc\t.\tCDS\t1\t9\n",
        "c\t.\tCDS\t0\t9\t.\t+\t0\t.\n",
        "c\t.\tCDS\t9\t1\t.\t+\t0\t.\n",
        "c\t.\tCDS\t1\t9\t.\tplus\t0\t.\n",
        "c\t.\ta\t1\t9\t.\t+\t0\tID=a;Parent=b\nc\t.\tb\t1\t9\t.\t+\t0\tID=b;Parent=a\n",
    ];
    let messages =
        cases.map(|text| format!("{text:?}\n{}\n", read(text.as_bytes(), None).unwrap_err()));
    insta::assert_snapshot!(messages.join("\n"));
}
