//! The trained model reads like its source.

use crate::common::{Scratch, project_file};
use crate::train_on;

#[test]
fn comments_names_and_order_are_kept() {
    let source = r#"# A sketch.
model sketch
alphabet dna

let rare = 1/100
let stay = 1 - rare   # how long a state lasts
let skew = 0.3

state "A+" emits {
    # The weak bases.
    A: 0.4   # most common
    T: 0.3
    _: rest  # the strong ones
} label weak
state B emits fixed {C: skew, _: rest}

begin -> "A+"
"A+" -> {"A+": stay, B: rest}  # leaves rarely
B    -> {B: stay, "A+": rest}

expect probability "A" = 0.4
expect path "A" = "A+"
"#;
    let run = train_on(
        source,
        "AATACCGCTA",
        ">seq\nweak weak weak weak B B B B weak weak\n",
        "",
    );
    insta::assert_snapshot!(run.reports("commented out: 1").text);
}

#[test]
fn only_the_loops_whose_rows_differ_are_unrolled() {
    let source = "\
alphabet dna
let n = 2
emission filler = uniform

for b in alphabet {
    state only[b] emits b label plain
    only[b] -> M[1]
}
for i in 1..n {
    # One column.
    let skip = 0.1 * i
    state M[i] emits uniform
    silent D[i]
    M[i] -> {M[i % n + 1]: rest, D[i]: skip}
    D[i] -> fixed {I[i]: skip, _: rest}
}
for i in 1..n {
    state I[i] emits filler lasts 1..2
    I[i] -> M[i]
}
begin -> fixed {only[A], only[C], only[G], only[T]}
";
    insta::assert_snapshot!(train_on(source, "ACGTTGCAACGT", "", "--iterations 2").text);
}

#[test]
fn large_tables_go_to_the_end_and_stay_there() {
    let source = "\
alphabet dna
emission shared = order 3 uniform  # for both
state a emits shared
state b emits uniform then order 3 uniform except {TAA}
begin -> a
a -> {a, b}
b -> a
";
    let once = train_on(source, "ACGTTGCATAACGT", "", "--iterations 1");
    let outline = |text: &str| {
        let lines = text.lines().filter(|line| !line.starts_with(' '));
        lines
            .map(|line| line.split(['{', '[']).next().unwrap().trim().to_owned())
            .collect::<Vec<_>>()
            .join("\n")
    };
    insta::assert_snapshot!(outline(&once.text));
    assert_eq!(
        outline(&train_on(&once.text, "ACGTTGCATAACGT", "", "--iterations 1").text),
        outline(&once.text)
    );
}

#[test]
fn no_updates_leave_the_text_alone() {
    let run = train_on(crate::TWO_STATES, "ACGT", "", "--iterations 0");
    assert_eq!(run.text, hmmc::ide::format(crate::TWO_STATES).unwrap());
}

#[test]
fn a_long_row_writes_its_floor_once_and_one_long_word_pads_no_other() {
    let mut words = Vec::from_iter((0..500).map(|index| format!("w{index}")));
    words[0] = "long".repeat(15);
    let source = format!(
        "alphabet {{{}}}\nstate s emits uniform\nbegin -> s\ns -> s\n",
        words.join(", ")
    );
    let run = train_on(&source, &words[..100].join(" "), "", "");
    let row = &run.text[run.text.find("emission s_table").unwrap()..];
    assert!(row.len() < 3_000 && row.contains("_:"), "{row}");
    let floor = 1.0 / 500.0 / 101.0;
    crate::assert_close(
        &run.emission("s", 0)[99..101],
        &[1.0 / 101.0 + floor, floor],
    );
}

#[test]
fn a_model_of_short_forms_is_written_back_with_its_settings() {
    let scratch = Scratch::new();
    let source = std::fs::read_to_string(project_file("tests/common/models/forms.hmm")).unwrap();
    scratch.write("forms.hmm", source);
    scratch.run("compile forms.hmm").ok();
    for (model, code) in [("forms.hmm", 11), ("forms.hmmc", 4)] {
        let model = format!("{model} --set code={code}");
        scratch
            .run(&format!(
                "generate {model} --length 3000 --seed 1 -o data.fa"
            ))
            .ok();
        scratch
            .run(&format!(
                "train {model} data.fa --iterations 2 -o trained.hmm"
            ))
            .ok();
        scratch.run("check trained.hmm --deny-warnings").ok();
        let trained = scratch.read("trained.hmm");
        let setting = format!("let code = {code} # fixed by training");
        let is_setting = |line: &str| line.split_whitespace().eq(setting.split(' '));
        assert!(trained.lines().any(is_setting), "{trained}");
        assert_eq!(trained.contains("state ATGA"), code == 11);
        let ln_p = |model: &str| -> f64 {
            let table = scratch.run(&format!("score {model} data.fa")).ok();
            table
                .lines()
                .nth(1)
                .unwrap()
                .split('\t')
                .nth(2)
                .unwrap()
                .parse()
                .unwrap()
        };
        assert!(ln_p("trained.hmm") > ln_p(&model));
    }
    let refusal = scratch.run("show forms.hmm --set cod=4").fails(1);
    assert!(refusal.contains("did you mean `code`?"), "{refusal}");
    scratch.run("check forms.hmm --set code=5").fails(1);
    scratch.run("check forms.hmm --set code").fails(2);
}

#[test]
fn a_setting_that_the_trained_numbers_depend_on_is_fixed() {
    let scratch = Scratch::new();
    let source = "\
alphabet dna
let code = 11  # the genetic code
let stops[11] = {TAA, TGA}
let stops[4] = {TAA}
let leave = 0.1
state codon emits fixed uniform times 3 except stops[code]
state stop emits words stops[code]
begin -> codon
codon -> fixed {codon: rest, stop: leave}
stop -> codon
";
    scratch.write("m.hmm", source);
    let train = |files: &str| {
        scratch
            .run(&format!("train {files} --seq CCCTGACCCTGA"))
            .ok()
    };
    train("m.hmm -o t.hmm");
    train("t.hmm -o again.hmm --set code=11 --set leave=0.2");
    assert_eq!(
        scratch
            .read("again.hmm")
            .matches("# fixed by training")
            .count(),
        3
    );
    insta::assert_snapshot!(scratch.run("score t.hmm --seq CCC --set code=4").fails(1));
}

#[test]
fn a_setting_that_only_fixed_parameters_use_stays_free() {
    let scratch = Scratch::new();
    let source = "\
track x: real
let first = 0
let wide = 30
state s emits {normal(first, 1): 0.9, fixed normal(0, wide): rest}
begin -> s
s -> s
";
    scratch.write("m.hmm", source);
    scratch.run("train m.hmm --seq '1;2;3;50' -o t.hmm").ok();
    let score = |setting: &str| scratch.run(&format!("score t.hmm --seq 50 --set {setting}"));
    assert_ne!(score("wide=30").ok(), score("wide=10").ok());
    insta::assert_snapshot!(score("first=1").fails(1));
}
