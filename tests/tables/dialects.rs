//! Tables as programs and people write them.

use crate::{messages, read, scratch};

#[test]
fn every_way_to_save_a_table_gives_the_same_values() {
    let scratch = scratch();
    let tables = [
        "day,step,wet\nmon,0.5,1\ntue,1234.25,0\nwed,NA,1\n",
        "\u{feff}Wet,day,STEP\r\n1,mon,0.5\r\n0,tue,1234.25\r\n1,wed,",
        "day,step,wet\rmon,0.5,1\rtue,1234.25,0\rwed,NaN,1\r",
        "day,step,wet\r\r\nmon,0.5,1\r\r\ntue,1234.25,0\r\r\nwed,#N/A,1\r\r\n",
        "sep=;\nday;step;wet\nmon;0,5;TRUE\ntue;1.234,25;FALSE\n;;\nwed;;TRUE\n;;\n",
        "day\tstep\twet\nmon\t0,5\t1,0\ntue\t1 234,25\t0,0\n\nwed\t\t1,0\n",
        "day, step, wet\n\"mon, 1\", 0.5, 1\n\"t\"\"u\ne\", \"1,234.25\", 0\nwed , NA , 1\n",
        ",step,wet\n0,0.5,True\n1,1234.25,False\n2,,True\n",
        "\"\",\"step\",\"wet\"\n\"1\",0.5,TRUE\n\"2\",1234.25,FALSE\n\"3\",NA,TRUE\n",
        "\"step\" \"wet\"\n\"1\" 0.5 TRUE\n\"2\" 1234.25 FALSE\n\"3\" NA TRUE\n",
        "step\twet\na\t0.5\t1\nb\t1234.25\t0\nc\tNA\t1\n",
        "\"n\" \"step\" \"wet\"\n\"a \\\"b\\\"\" 0.5 1\n\"\" 1234.25 0\n\"c\" NA 1\n",
        "      step  wet\n0     0.50    1\n1  1234.25    0\n2      NaN    1\n",
        "step\t\twet\n0.5\t\t1\n1234.25\t0\nNA\t1\n",
        "# step wet\n5.0e-01 1.0e+00\n1.23425e+03 0.0e+00\nnan 1.0e+00\n",
        "Step, wet\n2024\n\nstep,wet,\n0.5,1,\n# a note, too\n1234.25,0,\nNA,1,\n",
        "step and wet,,\nBy,me,\nday,step,wet\nmon,0.5,1\n,,\ntue,1234.25,0\nwed,NA,1\n",
        "step,wet\n0.5,1,\n1234.25,0,\nNA,1,\n,\n\n",
        "step|wet\n0.5|yes\n1234.25|no\nnull|yes\n",
        "\"a\nnote\",step,wet\nx,0.5,1\ny,1234.25,0\nz,NA,1\n",
        "step\twet\tnote\n0.5\t1\t\"a\tb\"\n1234.25\t0\t\"\nNA\t1\t\"c\nd\"\n",
    ];
    let expected = ["1 1 0.5 1", "1 2 1234.25 0", "1 3 NA 1"];
    for table in tables {
        assert_eq!(read(&scratch, "walks.hmm", table), expected, "{table:?}");
    }
    let units = "\u{feff}".encode_utf16().chain(tables[0].encode_utf16());
    let utf_16: Vec<u8> = units.flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(&scratch, "walks.hmm", utf_16), expected);
}

#[test]
fn one_track_needs_no_header() {
    let scratch = scratch();
    let columns = [
        "1.5\n-2\nNA\n",
        "# level\n1.5\n\u{2212}2\nNA\n\n\n",
        "level\n1,5\n-2\n\"\"\n",
        "\"x\"\n1.5\n-2\nNA\n",
        "\"x\"\n\"1\" 1.5\n\"2\" -2\n\"3\" NA\n",
        ",0\n0,1.5\n1,-2.0\n2,\n",
        ",0\n2024-01-01 00:00,1.5\n2024-01-01 01:00,-2.0\n2024-01-01 02:00,\n",
        "level\n1,1.5\n2,-2\n3,NA\n",
        "Level\n\nyear,level\n1,1.5\n2,-2\n3,\n",
        "1.5 -2 NA",
        "1.5, -2, NA,,\n",
        "1,5;-2;NA\n",
    ];
    for text in columns {
        let expected = ["1 1 1.5", "1 2 -2.0", "1 3 NA"];
        assert_eq!(read(&scratch, "levels.hmm", text), expected, "{text:?}");
    }
    let series = read(&scratch, "quakes.hmm", "100 200 300\n\n4 5\n");
    assert_eq!(series, ["1 1 100", "1 2 200", "1 3 300", "2 1 4", "2 2 5"]);
    let named = read(
        &scratch,
        "quakes.hmm --column 'All quakes'",
        "all.quakes,count\n3.0,7\n",
    );
    assert_eq!(named, ["1 1 3"]);
    assert_eq!(
        read(&scratch, "walks.hmm --seq '2 1; NA 0'", ""),
        ["seq 1 2.0 1", "seq 2 NA 0"]
    );
}

#[test]
fn the_other_numbers_of_a_column_tell_thousands_from_decimals() {
    let scratch = scratch();
    let cases = [
        ("levels", "t\tlevel\na\t1,234\nb\t0,5\n", "1.234"),
        ("levels", "t\tlevel\na\t1,234\nb\t0.5\n", "1234.0"),
        ("levels", "t;level\na;1,234\n", "1.234"),
        ("levels", "t;level\na;1.234\nb;0.5\n", "1.234"),
        ("levels", "t;level\na;1.234\nb;0,5\n", "1234.0"),
        ("levels", "t,level\na,1.234\n", "1.234"),
        ("quakes", "t,count\na,\"1,234\"\n", "1234"),
        ("quakes", "t;count\na;1.234\n", "1234"),
    ];
    for (model, table, first) in cases {
        let rows = read(&scratch, &format!("{model}.hmm"), table);
        assert_eq!(rows[0], format!("1 1 {first}"), "{table:?}");
    }
}

#[test]
fn the_rows_of_a_record_need_not_be_adjacent() {
    let (scratch, table) = (scratch(), "id,count\nb,1\n\"a\",2\nid,count\n b,3\na,4\n");
    let rows = read(&scratch, "quakes.hmm --by ID", table);
    assert_eq!(rows, ["b 1 1", "b 2 3", "a 1 2", "a 2 4"]);
    assert_eq!(
        read(&scratch, "quakes.hmm --by id --region a:2-2", table),
        ["a 2 4"]
    );
    scratch
        .write("one.csv", "count\n1\n2\n")
        .write("two.csv", "t;count\nx;3\n");
    let rows = read(&scratch, "quakes.hmm one.csv two.csv", "");
    assert_eq!(rows, ["1 1 1", "1 2 2", "2 1 3"]);
}

#[test]
fn in_a_corpus_quotes_and_hashes_are_words() {
    let scratch = scratch();
    let tables = [
        "word\tlemma\ts\n\"\t\"\t1\n#\t#\t1\n\"\"\tx\t1\n,\t,\t1\ndog\t\"\t1\na;b\tx\t1\nNA\tx\t1\n",
        "s,word\n1,\"\"\"\"\n1,#\n1,\"\"\"\"\"\"\n1,\",\"\n1,dog\n1,a;b\n1,\n",
        "\"s\"\t\"word\"\n1\t\"\\\"\"\n1\t\"#\"\n1\t\"\\\"\\\"\"\n1\t\",\"\n1\t\"dog\"\n1\t\"a;b\"\n1\t\"\"\n",
    ];
    let words = ["\"", "#", "\"\"", ",", "unseen", "a;b", "?"];
    let expected: Vec<_> = (words.iter().zip(1..))
        .map(|(word, at)| format!("1 {at} {word}"))
        .collect();
    for table in tables {
        assert_eq!(
            read(&scratch, "words.hmm --by s --column word", table),
            expected,
            "{table:?}"
        );
    }
    let log = read(&scratch, "words.hmm", "day,word\nmon,the\ntue,cat\n");
    assert_eq!(log, ["1 1 the", "1 2 cat"]);
    // The cells tell which column has the symbols.
    let table = "s,tag,word\n1,DET,the\n1,NOUN,cat\n";
    assert_eq!(
        read(&scratch, "words.hmm --by s", table),
        ["1 1 the", "1 2 cat"]
    );
}

#[test]
fn a_track_of_symbols_also_reads_text() {
    let scratch = scratch();
    let states = "state a emits uniform\nstate b emits uniform\nbegin -> a\na -> b\nb -> a\n";
    scratch.write("acts.hmm", format!("track act: {{walk, shop}}\n{states}"));
    for text in [
        "walk NA shop\n",
        ">1\nwalk NA\nshop\n",
        "day,act\n1,walk\n2,\n3,Shop\n",
    ] {
        assert_eq!(
            read(&scratch, "acts.hmm", text),
            ["1 1 walk", "1 2 ", "1 3 shop"],
            "{text:?}"
        );
    }
}

#[test]
fn a_cell_that_spells_a_name_does_not_make_its_row_the_header() {
    let scratch = scratch();
    for table in [
        "day,level,note\n1,5.5,Level\n2,0.5,\n",
        "variable,level\nlevel,5.5\nlevel,0.5\n",
    ] {
        let rows = read(&scratch, "levels.hmm", table);
        assert_eq!(rows, ["1 1 5.5", "1 2 0.5"], "{table:?}");
    }
    let corpus = "word\ttag\nword\tN\nthe\tD\ncat\tN\n";
    let rows = read(&scratch, "words.hmm --column word", corpus);
    assert_eq!(rows, ["1 1 unseen", "1 2 the", "1 3 cat"]);
    let rows = read(
        &scratch,
        "words.hmm --column word",
        "Word,\nid,word\n1,the\n",
    );
    assert_eq!(rows, ["1 1 the"]);
    let log = "Type,word\ntime,word\n1,the\n2,cat\n";
    assert_eq!(read(&scratch, "words.hmm --column word", log).len(), 2);
}

#[test]
fn names_of_columns_may_be_numbers() {
    let scratch = scratch();
    for table in [
        ",0,1\n0,7,5.5\n1,8,0.5\n",
        "0,1\n7.0,5.5\n8.0,0.5\n",
        "time,2,1\n0,7,5.5\n1,8,0.5\n",
    ] {
        let rows = read(&scratch, "levels.hmm --column 1", table);
        assert_eq!(rows, ["1 1 5.5", "1 2 0.5"], "{table:?}");
        let refusal = scratch.pipe("score levels.hmm", table).fails(1);
        assert!(refusal.contains("no column is named `level`"), "{refusal}");
    }
}

#[test]
fn words_for_totals_are_data_if_they_recur() {
    let table = "kind,count\nmean,1\nmax,2\nmean,3\nmax,4\n";
    assert_eq!(read(&scratch(), "quakes.hmm", table).len(), 4);
}

#[test]
fn a_row_may_be_longer_than_the_buffer() {
    let scratch = scratch();
    let names: String = (0..40_000).map(|index| format!("gene{index},")).collect();
    let table = format!("{names}count\n{0}7\n{0}8\n", "0.25,".repeat(40_000));
    assert_eq!(read(&scratch, "quakes.hmm", table), ["1 1 7", "1 2 8"]);
    assert_eq!(
        read(&scratch, "quakes.hmm", "13 ".repeat(100_000)).len(),
        100_000
    );
}

#[test]
fn what_is_wrong_or_unclear_is_named() {
    let scratch = scratch();
    let under_zero = format!("0\n{}", "1.5\n".repeat(16));
    let days = String::from_iter((1..=9).map(|day| format!("{day},1\n")));
    let with_notes = format!("day,count\n{days},9\nSource: a logger,\n");
    let timed = String::from_iter((0..20).map(|it| format!("{} 3 4\n", it * it)));
    let pairs = "3\t70\n2\t55\n".repeat(8);
    let cases = [
        ("score quakes.hmm", "year,count\n1900,13\n1901,3.5\n"),
        ("score quakes.hmm", "year,count\n1900,-1\n"),
        ("score quakes.hmm", "year,count\n1900,1e300\n"),
        ("score quakes.hmm", "year,count\n1900,1\n1901,2.718\n"),
        ("score walks.hmm", "step,wet\n1,2\n"),
        ("score levels.hmm", "t,level\n1,2\n2,-Inf\n"),
        ("score levels.hmm", "t,level\n1,2\n2,#DIV/0!\n"),
        ("score levels.hmm", "t,level\ns,m\n1,2\n2,3\n"),
        ("score levels.hmm", "t\tlevel\n1\t963\n2\t1,120\n"),
        ("score levels.hmm", "t;level\n1;963\n2;1.120\n"),
        ("score levels.hmm", "t;level\n1;0,5\n2;1.5\n"),
        (
            "score levels.hmm",
            "t,level\n1900,1,120\n1901,1,160\n1902,1,210\n",
        ),
        ("score walks.hmm", "t,step,wet\n1,2,1\n2,1\n3,2,1\n"),
        ("score levels.hmm", "level,t,level\n1,2,3\n"),
        ("score quakes.hmm", "year,quakes\n1900,13\n"),
        ("score quakes.hmm", "year\n1900\n"),
        ("score walks.hmm", "steps,wet\n1,1\n"),
        ("score walks.hmm --by id", "step,wet\n1,1\n"),
        ("score walks.hmm --by wet", "step,wet\n1,1\n"),
        ("score walks.hmm --column step", "step,wet\n1,1\n"),
        ("score walks.hmm", "1,1\n2,0\n"),
        ("score quakes.hmm", "1900,13\n1901,14\n"),
        ("score quakes.hmm", "1 5 2\n2 5 3\n3 1 1\n4 0 0\n5 2 2\n"),
        ("score quakes.hmm", "1O\n14\n"),
        ("score quakes.hmm", "1 2 3\n4 x 6\n"),
        ("score quakes.hmm", "count\n13\n\n14\n"),
        ("score walks.hmm", "step,wet\n1,1\n,\n2,1\n"),
        ("score quakes.hmm", "year,count\n1,13\n\n1,14\n"),
        ("score quakes.hmm", "year,count\n1,13\nyear,count\n1,14\n"),
        (
            "score quakes.hmm --by id",
            "id,count\n1,13\ncount,id\n14,2\n",
        ),
        ("score quakes.hmm --by id", "id,count\na,13\n,14\n"),
        ("score quakes.hmm", "year,count\n1,13\n2,14\nTotal,27\n"),
        ("score quakes.hmm", "note,count\na,1\n\"b,13\nc,14\n"),
        ("score quakes.hmm", "year,count\n"),
        ("score quakes.hmm", ""),
        ("score quakes.hmm", "PK\u{3}\u{4}"),
        ("score quakes.hmm --region 2:1-2", "count\n1\n"),
        ("score quakes.hmm --region 1:5-6", "count\n1\n"),
        ("score quakes.hmm '1 2 3'", ""),
        ("score walks.hmm --seq '1 1; 2'", ""),
        ("score walks.hmm --seq '1 1' --by id", ""),
        ("score depth.hmm", ">chr1\nACGT\n"),
        ("score words.hmm", "id,word\n1,the\n"),
        ("score words.hmm --by s", "s,a,b\n1,the,cat\n"),
        ("score words.hmm --column word", "s,word\n1,the\n1,dog\n"),
        (
            "score examples/gc_rich.hmm --column seq",
            "name,seq\nx,ACGT\n",
        ),
        ("decode walks.hmm", "step,wet\n1,1\n# a note\n0,1\n"),
        ("score walks.hmm", "step,wet\n1,1\n-2.5,1\n"),
        (
            "score levels.hmm",
            "t,level\n1,3\n2,4\n\nTotal,7\nMean,3.5\n",
        ),
        ("score levels.hmm", &under_zero),
        ("score quakes.hmm", &pairs),
        ("score quakes.hmm", &timed),
        (
            "score quakes.hmm",
            "site,day,count\na,1,3\na,2,4\n,Total,7\n",
        ),
        ("score quakes.hmm", &with_notes),
        ("score quakes.hmm", "chr1\t1\t30\nchr1\t2\t31\n"),
        (
            "score levels.hmm",
            "2024-01-01 00:00,1.5\n2024-01-01 01:00,2.5\n",
        ),
        (
            "score levels.hmm",
            "fixedStep chrom=chr1 start=1 step=1\n1.5\n",
        ),
        ("decode levels.hmm", "level\n-1e308\n"),
    ];
    insta::assert_snapshot!(messages(&scratch, &cases));
}
