//! Tables out, and labels from a column.

use crate::{read, scratch};

#[test]
fn the_rows_come_back_in_their_order_with_their_separator() {
    let (scratch, table) = (scratch(), "id;level;label\nb;0,5;x\n\"a\";9,5;y\nb;10;z\n");
    let run = |command: &str| {
        scratch
            .pipe(&format!("{command} levels.hmm --by id"), table)
            .ok()
    };
    assert_eq!(
        run("decode"),
        "id;level;label;label_2\nb;0,5;x;low\n\"a\";9,5;y;high\nb;10;z;high\n"
    );
    assert_eq!(
        run("posterior --only low"),
        "id;level;label;low\nb;0,5;x;1,000000\n\"a\";9,5;y;0,000000\nb;10;z;0,000000\n"
    );
    assert_eq!(
        run("decode --format bed"),
        "b\t0\t1\tlow\nb\t1\t2\thigh\na\t0\t1\thigh\n"
    );
}

#[test]
fn a_record_without_a_path_keeps_its_rows() {
    let (scratch, table) = (scratch(), "id,step,wet\na,0,1\nb,1,1\n");
    let outcome = scratch.pipe("decode walks.hmm --by id", table);
    assert_eq!(outcome.stdout, "id,step,wet,label\na,0,1,\nb,1,1,slow\n");
    assert_eq!(outcome.status, Some(1));
}

#[test]
fn a_generated_table_reads_back_with_its_labels() {
    let scratch = scratch();
    for model in ["walks.hmm", "depth.hmm", "examples/fever.hmm"] {
        let table = scratch
            .run(&format!(
                "generate {model} --length 20 --count 2 --seed 1 --label-column tag"
            ))
            .ok();
        let rows = read(&scratch, model, &table);
        assert_eq!(rows.len(), 40);
        for (row, line) in rows.iter().zip(table.lines().skip(1)) {
            let (row, cells) = (
                Vec::from_iter(row.split(' ')),
                Vec::from_iter(line.split('\t')),
            );
            assert_eq!((row[0], &row[2..]), (cells[0], &cells[1..cells.len() - 1]));
        }
    }
}

#[test]
fn a_label_column_scores_as_the_same_path_does() {
    let scratch = scratch();
    let ln_p = |arguments: &str, table: &str| {
        let scores = scratch
            .pipe(&format!("score quakes.hmm {arguments}"), table)
            .ok();
        scores
            .trim_end()
            .rsplit('\t')
            .next()
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    let path = |states: &str| ln_p(&format!("--path '{states}'"), "20 21");
    let known = ln_p("--label-column tag", "count,tag\n20,calm\n21,active\n");
    assert!((known - path("calm active")).abs() < 1e-12);
    let open = ln_p("--label-column tag", "count,tag\n20,calm\n21,\n");
    assert!((open - (path("calm active").exp() + path("calm calm").exp()).ln()).abs() < 1e-12);
}

#[test]
fn an_assembly_gap_has_no_posteriors_in_sorted_or_mixed_rows() {
    let scratch = scratch();
    let model = "alphabet dna\nstate s emits uniform\nbegin -> s\ns -> s\n";
    scratch.write("m.hmm", model);
    for rows in ["x,A\nx,N\nx,N\nx,C\ny,G\n", "x,A\nx,N\ny,G\nx,N\nx,C\n"] {
        let table = scratch.pipe(
            "posterior m.hmm --by id --gap 2",
            format!("id,base\n{rows}"),
        );
        assert_eq!(table.ok().matches("x,N,NA\n").count(), 2, "{rows}");
    }
}

#[test]
fn any_name_of_a_record_can_be_read_back_from_a_result() {
    let scratch = scratch();
    scratch.write(
        "t.csv",
        "id,level\nNew York,0\nNew Delhi,10\ntrack,0\ntrack,10\n",
    );
    let scores = ["bed", "gff3", "path"].map(|format| {
        let decode = format!("decode levels.hmm t.csv --by id --format {format} -o labels");
        scratch.run(&decode).ok();
        scratch
            .run("score levels.hmm t.csv --by id --labels labels")
            .ok()
    });
    assert_eq!(scores[0].lines().count(), 4);
    assert!(
        scores
            .iter()
            .all(|it| *it == scores[0] && !it.contains("inf")),
        "{scores:?}"
    );
}
