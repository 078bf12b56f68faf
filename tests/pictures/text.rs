//! Users' names stay text, and numbers are short.

use crate::common::Scratch;
use crate::drawing::Drawing;
use hmmc::analysis::number::{percent, short};
use hmmc::render::learning_curves;

const NAME: &str = r#"<b>&"x""#;
const MODEL: &str = r#"
    model "<i>&"
    alphabet {"<", "&"}
    state "<b>&\"x\"" emits uniform
    state "\\N `a` **b** #1; a name that goes on and on and on, to its end" emits "<"
    begin -> uniform
    "<b>&\"x\"" -> uniform
    "\\N `a` **b** #1; a name that goes on and on and on, to its end" -> uniform
"#;

fn run(arguments: &str) -> String {
    Scratch::new().write("m.hmm", MODEL).run(arguments).ok()
}

#[test]
fn a_name_stays_text_in_every_picture() {
    let path = format!("explain m.hmm --seq '&' --path '{NAME}'");
    for command in [
        "graph m.hmm",
        "explain m.hmm --seq '<&'",
        &path,
        "plot m.hmm --seq '<&<'",
    ] {
        let svg = run(&format!("{command} --format svg"));
        assert_eq!(Drawing::legible(&svg).count(NAME), 1, "{command}");
        let document = roxmltree::Document::parse(&svg).unwrap();
        assert!(
            !document
                .descendants()
                .any(|node| node.has_tag_name("b") || node.has_tag_name("i"))
        );
    }
}

#[test]
fn a_name_stays_text_in_the_other_formats() {
    let dot = run("graph m.hmm --format dot");
    assert!(
        dot.contains(r#"label="<b>&amp;\"x\"\n"#) && dot.contains(r#"label="\\N `a`"#),
        "{dot}"
    );
    let mermaid = run("graph m.hmm --format mermaid");
    assert!(
        mermaid.contains(r##"("#60;b#62;#38;#34;x#34;<br>"##) && !mermaid.contains(['`', '*']),
        "{mermaid}"
    );
    assert!(run("show m.hmm").contains(NAME));
    let json: serde_json::Value = serde_json::from_str(&run("show m.hmm --format json")).unwrap();
    assert_eq!(json["state_properties"][NAME]["expected_length"], 2.0);
}

#[test]
fn numbers_keep_three_digits_and_are_told_from_one() {
    let cases = [
        (0.0, "0"),
        (1.0, "1"),
        (1.0 / 6.0, "0.167"),
        (0.003375, "0.00338"),
        (0.001, "0.001"),
        (1e-5, "1e-5"),
        (9.999e-5, "1e-4"),
        (0.999, "0.999"),
        (1.0 - 1e-5, "0.99999"),
        (1.0 - 1.0 / 300.0, "0.9967"),
        (1.0 - 1e-16, "1"),
        (20.0, "20"),
        (999.7, "1,000"),
        (1e5, "100,000"),
        (1e-300, "1e-300"),
    ];
    assert_eq!(
        cases.map(|(value, _)| short(value)),
        cases.map(|(_, text)| text)
    );
    assert_eq!(
        [0.0, 1.0 / 101.0, 1.0].map(percent),
        ["0%", "0.99%", "100%"]
    );
}

#[test]
fn any_learning_curve_is_legible() {
    let curves = [
        vec![-70_000.0, -66_900.0, -66_678.071],
        vec![f64::NEG_INFINITY, -67_000.0],
    ];
    let drawing = Drawing::legible(learning_curves(NAME, &curves, 0).svg());
    assert!(drawing.mentions(NAME) && drawing.mentions("ln P = -66678.071"));
    let far_below = [vec![-30.0, -20.0], vec![-9000.0, -25.0, -21.0]];
    let drawing = Drawing::legible(learning_curves("m", &far_below, 0).svg());
    assert_eq!(drawing.count("-24"), 1, "the axis is not stretched");
    let poor_start = [vec![-4e7, -25.0, -23.0, -20.0]];
    let drawing = Drawing::legible(learning_curves("m", &poor_start, 0).svg());
    assert_eq!(drawing.count("-24"), 1, "the axis is not stretched");
    for curves in [&[][..], &[vec![]], &[vec![0.0]], &[vec![-1e9; 5000]]] {
        Drawing::legible(learning_curves("flat", curves, 0).svg());
    }
}
