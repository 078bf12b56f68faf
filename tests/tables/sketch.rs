//! `hmmc new --data`.

use crate::common::Scratch;
use crate::{messages, scratch};

/// The source, which must pass `check` and `fmt --check`.
#[track_caller]
fn sketch(scratch: &Scratch, data: &str, flags: &str) -> String {
    _ = std::fs::remove_file(scratch.path("m.hmm"));
    scratch
        .write("data", data)
        .run(&format!("new m --data data {flags}"))
        .ok();
    scratch.run("check m.hmm --deny-warnings").ok();
    scratch.run("fmt --check m.hmm").ok();
    scratch.read("m.hmm")
}

#[test]
fn each_column_gets_the_family_that_suits_it() {
    let table = "\
id,day,date,site,level,count,reads,step,Turn angle,wet,act,empty
a,1,2024-01-01,north,-1.5,3,0,0,3.1,TRUE,add to cart,
a,2,2024-01-02,north,0.5,5,900,0.1,-3,FALSE,pay,
a,3,2024-01-03,north,NA,2,40,9.5,0.2,TRUE,add to cart,
b,1,2024-01-01,south,2,6,3,0.2,1,TRUE,pay,
b,2,2024-01-02,south,1,4,500,0.3,2,FALSE,help,
b,3,2024-01-03,south,3,1,70,0.1,-1,FALSE,pay,
";
    insta::assert_snapshot!(sketch(&scratch(), table, "--by id --states 3"));
}

#[test]
fn dates_with_the_names_of_months_are_left_out() {
    let table =
        "stock,Date,price\na,Jan 1 2000,1.5\na,Feb 1 2000,0.5\nb,Jan 1 2000,7.5\nb,Feb 1 2000,8\n";
    let source = sketch(&scratch(), table, "--by stock");
    assert!(
        source.contains("`Date` is left out: it holds dates or times"),
        "{source}"
    );
}

#[test]
fn sequences_get_their_alphabet() {
    let scratch = scratch();
    let cases = [
        (">a\nACGTNacgt\n", "alphabet dna"),
        ("@a\nACGU\n+\n@xyz\n", "alphabet rna"),
        (">p\nMKVLAAGIWYHCDEFPQ*\n", "alphabet protein"),
        ("31511624644664424531\n", "alphabet {1, 2, 3, 4, 5, 6}"),
        ("HHTH\nHHTH\nTTHT\nHHTH\n", "alphabet {H, T}"),
        ("go\n,\nstop\n,\ngo\n", "alphabet {\",\", go} other unseen"),
        ("HTTHHTHT\nTTHH\n", "alphabet {H, T}"),
        ("toss\nH\nT\nH\nH\nT\n", "alphabet {H, T}"),
        ("x\nH\nT\nH\nH\nT\n", "alphabet {H, T}"),
        ("0\nH\nT\nH\nH\nT\n", "alphabet {H, T}"),
        ("3\n1\n2\n1\n", "alphabet {1, 2, 3}"),
        ("grade\n3.0\n1.0\nNA\n2.0\n1.0\n", "alphabet {1, 2, 3}"),
        (
            "event\nlog in\nadd to cart\nlog in\nadd to cart\nlog in\n",
            "alphabet {log_in, add_to_cart} other unseen",
        ),
        (
            "walk shop walk\nshop clean walk\n",
            "alphabet {walk, shop} other unseen",
        ),
        (
            "walk,shop,walk\nshop,unseen,walk\n",
            "alphabet {walk, shop} other unseen_",
        ),
    ];
    for (data, alphabet) in cases {
        let source = sketch(&scratch, data, "");
        assert!(
            source.lines().any(|line| line == alphabet),
            "{data}{source}"
        );
        scratch.run("score m.hmm data --set k=1").ok();
    }
}

#[test]
fn values_without_a_header_are_one_track() {
    let scratch = scratch();
    for data in [
        "0.5\n-1\n2\n",
        "0.5 -1 2\n3 1 -2\n",
        "c\t0\t5\t-0.5\nc\t5\t10\t2\n",
    ] {
        assert!(sketch(&scratch, data, "").contains("track value: real"));
    }
}

#[test]
fn any_name_of_a_column_gives_a_track() {
    let scratch = scratch();
    let rows = "0,1.5,0.25\n1,-2.5,1\n2,0.5,-3\n3,1,2\n4,0,1\n5,1,0\n";
    for (header, tracks) in [
        (",0,1", "track \"0\", \"1\": real"),
        ("time,450,520", "track \"450\", \"520\": real"),
        ("t,i,k", "track i, k: real"),
    ] {
        let source = sketch(&scratch, &format!("{header}\n{rows}"), "");
        assert!(source.contains(tracks), "{source}");
        scratch.run("train m.hmm data -o t.hmm").ok();
        assert!(scratch.run("score t.hmm data").ok().contains("\n1\t6\t"));
    }
}

#[test]
fn a_header_may_follow_notes_or_be_a_comment() {
    let noted = "Serial,1234\nInterval,60\ntime,temp\n10:00,1.5\n11:00,0.5\n12:00,2.5\n";
    assert!(sketch(&scratch(), noted, "").contains("track temp: real"));
    let source = sketch(
        &scratch(),
        "# temp, hum\n1.5 50.5\n0.5 52.5\n2.5 51.5\n",
        "",
    );
    assert!(source.contains("track temp, hum: real"), "{source}");
}

/// Forty rows of a date and two numbers.
fn dated_rows() -> String {
    let row = |it: usize| format!("{}-05-01,{}.5,{}.25\n", 1980 + it, it * 7 % 5, it * it % 7);
    String::from_iter((0..40).map(row))
}

#[test]
fn notes_as_wide_as_the_table_are_no_rows() {
    let (scratch, table) = (scratch(), format!("date,temp,hum\n{}", dated_rows()));
    let clean = sketch(&scratch, &table, "");
    for notes in [
        "Logger,HOBO,\nSerial,1234,\nInterval,60,s\n,,\n",
        "Instrument,Model,Serial\nHOBO,U23,1234\n\n",
        "Instrument,Model,Serial\nHOBO,U23,1234\n",
    ] {
        assert_eq!(sketch(&scratch, &format!("{notes}{table}"), ""), clean);
    }
}

#[test]
fn a_row_of_words_among_the_first_rows_is_no_header() {
    let (scratch, rows) = (scratch(), dated_rows());
    let table = format!("date,temp,hum\n1978-05-01,1.5,\nlost,bad,error\n{rows}");
    let run = scratch.write("data", table).run("new m --data data");
    assert!(
        run.stderr.contains("line 3, column `temp`"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_row_of_units_is_no_header() {
    for units in [
        ",degC,%",
        "-,-,m",
        "day,cm,cm",
        "[d],[K],[g/kg]",
        "day,°C,g",
    ] {
        let table = format!("date,temp,hum\n{units}\n{}", dated_rows());
        let error = scratch()
            .write("data", table)
            .run("new m --data data")
            .fails(1);
        assert!(
            error.contains("line 2, column `temp`") && error.contains("units"),
            "{error}"
        );
    }
}

#[test]
fn a_corpus_may_start_with_a_number() {
    let words = "the\tDET\n12\tNUM\ncats\tNOUN\nsat\tVERB\n".repeat(5);
    let source = sketch(
        &scratch(),
        &format!("word\ttag\n1984\tNUM\n{words}"),
        "--column tag",
    );
    assert!(source.contains("NUM"), "{source}");
}

#[test]
fn the_first_values_may_be_missing() {
    let scratch = scratch();
    for missing in [1, 2, 7, 8, 20] {
        let gap = (0..missing).map(|it| format!("{}-05-01,,\n", 1950 + it));
        let table = format!("date,temp,hum\n{}{}", String::from_iter(gap), dated_rows());
        let source = sketch(&scratch, &table, "");
        assert!(source.contains("track temp, hum: real"), "{source}");
    }
    let source = sketch(&scratch, "id,x\na,\na,1.5\na,0.5\na,-2.5\n", "");
    assert!(source.contains("track x: real"), "{source}");
}

#[test]
fn a_day_of_the_month_is_no_observation() {
    let row = |it: usize| format!("{},{}.5\n", it % 30 + 1, it * 7 % 5);
    let table = format!("day,temp\n{}", String::from_iter((0..70).map(row)));
    let source = sketch(&scratch(), &table, "");
    assert!(
        source.contains("`day` is left out: it counts up"),
        "{source}"
    );
}

#[test]
fn a_log_under_a_title_is_read_without_flags() {
    let row = |it: usize| format!("10:{:02},{},/p/{it}\n", it % 60, ["log in", "pay"][it % 2]);
    let log = format!(
        "Events of today\n\ntime,event,url\n{}",
        String::from_iter((0..120).map(row))
    );
    let scratch = scratch();
    assert!(sketch(&scratch, &log, "").contains("\nalphabet {log_in, pay} other unseen\n"));
    let table = scratch.run("decode m.hmm data").ok();
    assert!(
        table.starts_with("time,event,url,label\n10:00,log in,/p/0,s[1]\n"),
        "{table}"
    );
}

#[test]
fn sentences_with_commas_are_no_table() {
    let scratch = scratch();
    let text = "when the rain had stopped for the day , we all went out to the park\n".repeat(2)
        + "if the sun comes out in the morning , we will go to the park again\n";
    assert!(sketch(&scratch, &text, "").contains("\nalphabet {"));
    assert_eq!(scratch.run("score m.hmm data").ok().lines().count(), 4);
}

#[test]
fn a_tagger_learns_unseen_words_from_the_rare_ones() {
    let scratch = scratch();
    let sentence = |(index, noun): (usize, &str)| {
        format!("{index}\tadd to\tend\n{index}\t{noun}\tNOUN\n{index}\t\"\t.\n")
    };
    let rows = ["cat", "cat", "dog", "owl"]
        .into_iter()
        .enumerate()
        .map(sentence);
    let flags = "--by s --label-column tag";
    let source = sketch(
        &scratch,
        &format!("s\tword\ttag\n{}", String::from_iter(rows)),
        flags,
    );
    insta::assert_snapshot!(source);
    scratch
        .run(&format!("train m.hmm data {flags} -o t.hmm"))
        .ok();
    scratch.write("new.tsv", format!("s\tword\ttag\n{}", sentence((9, "yak"))));
    let table = scratch.run(&format!("eval t.hmm new.tsv {flags}")).ok();
    assert!(
        table
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("all\taccuracy\t1.0\t")
    );
}

#[test]
fn faults_are_named() {
    let cases = [
        ("new m --data -", ""),
        ("new m --data - --column x", "t,x\n"),
        ("new m --data -", "t,x\n1,3\n2,1\n3,far\n4,2\n5,7\n6,1\n"),
        ("new m --data -", "t,x\n1,5\n2,5\n3,5\n4,5\n5,5\n6,5\n"),
        ("new m --data - --column z", "t,x\n1,3\n"),
        ("new m --data - --label-column tag", "x,tag\n1.5,\n0.5,\n"),
        ("new m --data - --states 0", "1 2"),
        ("new m --states 3", ""),
        (
            "new m --data -",
            "2024-01-01,1.5\n2024-01-02,2.5\n2024-01-03,0.5\n",
        ),
        (
            "new m --data -",
            "t,wet\n1,10%\n2,15%\n3,10%\n4,5%\n5,15%\n6,5%\n",
        ),
        ("new m --data -", "3.5 70\n2 55\n4 80\n"),
        ("new m --data none.csv", ""),
        (
            "new m --data -",
            "id,x\na,1.5\na,-1\na,2\na,0\nb,1\nb,-2\nb,0\nb,1\n",
        ),
    ];
    insta::assert_snapshot!(messages(&scratch(), &cases));
}
