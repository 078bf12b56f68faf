//! Reading annotations as they are really written.

use hmmc::formats::annotation::read;

/// One line a feature: record, name, strand, spans and parent.
fn features(text: &str) -> String {
    let mut annotation = read(text.as_bytes(), None).unwrap();
    annotation.paths_to_features();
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
fn a_header_tells_row_numbers_from_sequences_with_numbers_for_names() {
    let clean = features("1\t10\t20\n2\t30\t50\n");
    for variant in [
        "chrom,start,end\n1,10,20\n2,30,50\n",
        ",chrom,start,end\n0,1,10,20\n1,2,30,50\n",
        "\tchrom\tstart\tend\n0\t1\t10\t20\n1\t2\t30\t50\n",
        "\"chr\" \"start\" \"end\"\n\"1\" 1 10 20\n\"2\" 2 30 50\n",
    ] {
        assert_eq!(features(variant), clean, "{variant:?}");
    }
}

#[test]
fn a_quoted_cell_may_hold_the_separator() {
    let bed12 = "c\t100\t200\tt\t0\t-\t110\t190\t0\t2\t30,20,\t0,80,\n";
    let gff3 = "c\t.\tmRNA\t1\t30\t.\t+\t.\tName=x;ID=t\n\
                c\t.\tCDS\t1\t9\t.\t+\t0\tNote=a,b;Parent=t\n\
                c\t.\tCDS\t22\t30\t.\t+\t0\tNote=a,b;Parent=t\n";
    let gtf = "c\t.\tCDS\t1\t9\t.\t+\t0\tgene_id \"g\"; transcript_id \"t\";\n\
               c\t.\tCDS\t22\t30\t.\t+\t0\tgene_id \"g\"; transcript_id \"t\";\n";
    for (text, mark) in [bed12, gff3, gtf]
        .into_iter()
        .flat_map(|it| [(it, ","), (it, ";")])
    {
        let cell = |cell: &str| match cell.contains(mark) || cell.contains('"') {
            true => format!("\"{}\"", cell.replace('"', "\"\"")),
            false => cell.to_owned(),
        };
        let row = |line: &str| Vec::from_iter(line.split('\t').map(cell)).join(mark) + "\n";
        let saved = String::from_iter(text.lines().map(row));
        assert_eq!(features(&saved), features(text), "{saved}");
    }
}

#[test]
fn gff2_groups_the_exons_of_a_gene() {
    let gene = |group: &str| {
        features(&format!(
            "c\t.\tCDS\t1\t9\t.\t+\t0\t{group}\nc\t.\tCDS\t22\t30\t.\t+\t0\t{group}\n"
        ))
    };
    for group in ["name \"t\"; proteinId 1", "Transcript \"t\""] {
        assert_eq!(gene(group), gene("transcript_id \"t\";"), "{group}");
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
fn gffread_says_which_thick_transcripts_have_no_cds() {
    let line = |more| format!("c 0 9 t 100 + 0 9 0,0,0 1 9, 0, {more}\n");
    assert_eq!(features(&line("geneID=g")), "c t Plus [0..9]\n");
    assert!(features(&line("CDS=0:9;CDSphase=0;geneID=g")).contains("CDS"));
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
fn only_the_line_of_the_whole_sequence_gives_the_length_of_a_circle() {
    let text = "c . region 1 100 . + . Is_circular=true\nc . region 11 20 . + . Is_circular=true\nc . CDS 91 20 . + 0 .\n";
    assert_eq!(
        read(text.as_bytes(), None).unwrap().records[0].circle,
        Some(100)
    );
    assert_eq!(
        features(text),
        "c region Plus [10..20]\nc CDS Plus [90..120]\n"
    );
}

#[test]
fn columns_after_bed9_need_not_be_blocks() {
    for more in ["12 83.33 10", "1 1 0", "3 100 3", "2 a,b c,d"] {
        let line = format!("c 10 11 m 12 + 10 11 255,0,0 {more}\n");
        assert_eq!(features(&line), "c m Plus [10..11]\n", "{more}");
    }
}

/// The spans of each CDS. A line is a type, a start, an end, a phase and the last column.
fn coding(lines: &str) -> String {
    let line = |line: &str| {
        let [kind, start, end, phase, links] = line.splitn(5, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}");
        };
        format!("c\t.\t{kind}\t{start}\t{end}\t.\t+\t{phase}\t{links}\n")
    };
    let text: String = lines.split('|').map(line).collect();
    let annotation = read(text.as_bytes(), None).unwrap();
    let coding = annotation.features().filter(|feature| feature.is_cds());
    coding.map(|it| format!("{:?}", it.spans)).collect()
}

#[test]
fn cds_lines_under_one_transcript_may_be_an_operon() {
    let two = "CDS 11 43 0 ID=a;Parent=t|CDS 101 133 0 ID=b;Parent=t";
    let spliced =
        |[a, b]: [&str; 2]| format!("CDS 301 320 0 ID={a};Parent=u|CDS 401 413 1 ID={b};Parent=u");
    for lines in [
        format!("mRNA 1 200 . ID=t|{two}"),
        format!("mRNA 11 133 . ID=t|{two}|{}", spliced(["c", "c"])),
        format!("mRNA 1 200 . ID=t|{two}|{}", spliced(["c", "d"])),
        format!("mRNA 11 133 . ID=t|exon 11 133 . Parent=t|{two}"),
        "CDS 11 43 0 Parent=t;Derives_from=g|CDS 101 133 0 Parent=t;Derives_from=h".into(),
        r#"CDS 11 43 0 transcript_id "t"; protein_id "a";|CDS 101 133 0 transcript_id "t"; protein_id "b";"#.into(),
        "CDS 11 40 0 t|stop_codon 41 43 0 t|CDS 101 130 0 t|stop_codon 131 133 0 t".into(),
    ] {
        assert!(coding(&lines).starts_with("[10..43][100..133]"), "{lines}");
    }
    let overlapping = "CDS 11 43 0 ID=a;Parent=t|CDS 43 75 0 ID=b;Parent=t";
    assert_eq!(coding(overlapping), "[10..43][42..75]");
}

#[test]
fn the_exons_of_one_cds_may_have_an_id_each() {
    let two = "CDS 11 43 0 ID=a;Parent=t|CDS 101 133 0 ID=b;Parent=t";
    let split =
        |id| format!("CDS 301 320 0 ID={id}1;Parent={id}|CDS 401 413 1 ID={id}2;Parent={id}");
    for lines in [
        format!("mRNA 11 133 . ID=t|{two}"),
        format!("mRNA 1 200 . ID=t|exon 1 43 . Parent=t|exon 101 200 . Parent=t|{two}"),
        format!("mRNA 1 200 . ID=t|{two}|{}|{}", split("u"), split("v")),
        "mRNA 1 200 . ID=t|CDS 11 43 0 ID=a;Parent=t;protein_id=p|CDS 101 133 0 ID=b;Parent=t;protein_id=p".into(),
    ] {
        assert!(coding(&lines).starts_with("[10..43, 100..133]"), "{lines}");
    }
    let two_products = "CDS 11 99 . t|CDS 11 43 0 t|CDS 11 91 0 t|CDS 43 54 0 t";
    assert_eq!(coding(two_products), "[10..43, 42..54][10..91]");
    let frameshift = "exon 1 99 . t|CDS 11 43 0 t|CDS 43 75 0 t";
    assert_eq!(coding(frameshift), "[10..43, 42..75]");
}

#[test]
fn an_id_may_be_used_for_several_genes() {
    let ids = |gene| format!(r#"gene_id "{gene}"; transcript_id "unknown_transcript_1";"#);
    let (a, b) = (ids("a"), ids("b"));
    for lines in [
        format!(
            "CDS 11 40 0 {a}|stop_codon 41 43 0 {a}|CDS 101 130 0 {b}|stop_codon 131 133 0 {b}"
        ),
        format!("transcript 1 50 . {a}|CDS 11 43 0 {a}|transcript 91 150 . {a}|CDS 101 133 0 {a}"),
        "mRNA 1 50 . ID=t|CDS 11 43 0 ID=p;Parent=t|mRNA 91 150 . ID=t|CDS 101 133 0 ID=p;Parent=t"
            .into(),
    ] {
        assert_eq!(coding(&lines), "[10..43][100..133]", "{lines}");
    }
}

#[test]
fn free_text_in_the_last_column_joins_and_parts_nothing() {
    for links in [
        r#"gene_id "a"; transcript_id "t"; note "fused; ID unknown";"#,
        r#"note "x; transcript_id y"; transcript_id "t;1" ; # remark"#,
        r#""transcript_id ""t""; note ""fused; Parent ""; ""#,
        r#""transcript_id \"t\"; note \"a; ID b\";""#,
        r#"Note=5" end; Parent unknown;Parent=t"#,
    ] {
        let lines = format!("CDS 11 20 0 {links}|CDS 31 53 2 {links}|stop_codon 54 56 0 {links}");
        assert_eq!(coding(&lines), "[10..20, 30..56]", "{links}");
    }
}

#[test]
fn a_gene_or_a_transcript_may_have_a_bare_name() {
    let text = "c . gene 1 99 . + . g1\nc . transcript 1 99 . + . g1.t1\nc . CDS 11 43 . + 0 transcript_id \"g1.t1\"; gene_id \"g1\";\n";
    assert_eq!(
        features(text),
        "c gene Plus [0..99]\nc transcript Plus [0..99] in gene\nc CDS Plus [10..43] in transcript\n"
    );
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
        "x B None [0..2]\nx P None [2..4]\nx . None [4..6]\nx B None [6..7]\n"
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
