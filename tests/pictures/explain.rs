use crate::common::Scratch;
use crate::drawing::Drawing;
use crate::{assert_close, json};

/// The 300 rolls of Durbin, Eddy, Krogh and Mitchison (1998), figure 3.5.
const ROLLS: &str = "\
    315116246446644245311321631164152133625144543631656626566666651166453132651\
    245636664631636663162326455236266666625151631222555441666566563564324364131\
    513465146353411126414626253356366163666466232534413661661163252562462255265\
    252266435353336233121625364414432335163243633665562466662632666612355245242";

/// Values from a separate implementation, which agree with the figures that each source prints.
struct Case {
    model: &'static str,
    sequence: &'static str,
    ln_p: f64,
    viterbi: f64,
    /// A state, a position, and its posterior there.
    posterior: (&'static str, usize, f64),
}

const PUBLISHED: [Case; 5] = [
    Case {
        model: "casino",
        sequence: ROLLS,
        ln_p: -516.927712279,
        viterbi: -539.494002646,
        posterior: ("L", 211, 0.1943817278066),
    },
    Case {
        model: "splice_site",
        sequence: "CTTCATGTGAAAGCAGACGTAAGTCA",
        ln_p: -40.4474261584,
        viterbi: -41.219677686,
        posterior: ("5", 19, 0.4619717543272),
    },
    Case {
        model: "high_low",
        sequence: "GGCACTGAA",
        ln_p: -12.4828764915,
        viterbi: -16.9734022962,
        posterior: ("L", 7, 0.4740872402228),
    },
    Case {
        model: "ice_cream",
        sequence: "233232322313311121113121112332322",
        ln_p: -41.5378178211,
        viterbi: -43.7376951005,
        posterior: ("H", 24, 0.0112262436277),
    },
    Case {
        model: "fever",
        sequence: "normal cold dizzy",
        ln_p: -3.3164886537,
        viterbi: -4.1917369082,
        posterior: ("Fever", 3, 0.7878721058434),
    },
];

fn cell(answer: &serde_json::Value, state: &str, position: usize) -> serde_json::Value {
    let mut rows = answer["table"].as_array().unwrap().iter();
    rows.find(|row| row["state"] == state).unwrap()["values"][position].clone()
}

#[test]
fn the_tables_agree_with_the_published_cases() {
    let scratch = Scratch::new();
    for Case {
        model,
        sequence,
        ln_p,
        viterbi,
        posterior: (state, position, posterior),
    } in PUBLISHED
    {
        let explain = |flags: &str| {
            json(
                &scratch,
                &format!("explain examples/{model}.hmm --seq '{sequence}' {flags}"),
            )
        };
        let (best, forward, backward) = (
            explain(""),
            explain("--method forward"),
            explain("--method backward"),
        );
        assert_close(&best["ln_p"], viterbi);
        assert_close(&forward["ln_p"], ln_p);
        assert_close(&cell(&backward, "begin", 0), ln_p.exp());
        assert_close(
            &cell(&explain("--method posterior"), state, position),
            posterior,
        );
        let [before, after] =
            [forward, backward].map(|table| cell(&table, state, position).as_f64().unwrap());
        assert_close(&(before * after / ln_p.exp()).into(), posterior);

        let path: Vec<&str> = best["path"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| step.as_str().unwrap())
            .collect();
        let product = explain(&format!("--path '{}'", path.join(" ")));
        let factors = product["factors"].as_array().unwrap().iter();
        let factors =
            factors.flat_map(|step| [step["transition"].as_f64(), step["emission"].as_f64()]);
        assert_close(&factors.flatten().map(f64::ln).sum::<f64>().into(), viterbi);
    }
}

#[test]
fn the_viterbi_table_is_the_one_filled_in_by_hand() {
    let text = Scratch::new()
        .run("explain examples/fever.hmm --seq 'normal cold dizzy'")
        .ok();
    insta::assert_snapshot!(text);
}

#[test]
fn a_path_is_written_out_factor_by_factor() {
    let text = Scratch::new()
        .run("explain examples/splice_site.hmm --seq CGTA --path E5II")
        .ok();
    insta::assert_snapshot!(text);
}

#[test]
fn cells_can_be_logarithms() {
    let text = Scratch::new()
        .run("explain examples/high_low.hmm --seq GGCACTGAA --scale log2")
        .ok();
    assert!(
        text.contains("[-2.737]") && text.contains("log2 P = -24.487"),
        "{text}"
    );
}

#[test]
fn a_probability_too_small_for_a_float_is_still_written() {
    let text = Scratch::new()
        .run(&format!(
            "explain examples/casino.hmm --seq {ROLLS}{ROLLS} --method forward"
        ))
        .ok();
    assert!(text.contains("e-449, ln P = -103"), "{text}");
}

#[test]
fn a_path_of_labels_is_one_product_only_if_one_path_fits() {
    let scratch = Scratch::new();
    let one = json(
        &scratch,
        "explain examples/cpg_islands_8.hmm --seq CG --path 'island island'",
    );
    assert_eq!(one["path"], serde_json::json!(["plus[C]", "plus[G]"]));
    scratch.write("m.hmm", "alphabet {x}\nstate a emits x label l\nstate b emits x label l\nbegin -> uniform\na -> uniform\nb -> uniform");
    assert!(
        scratch
            .run("explain m.hmm --seq xx --path ll")
            .ok()
            .contains("P(sequence, any path that fits) = 1,")
    );
}

#[test]
fn silent_routes_are_traced_by_viterbi_and_summed_in_a_product() {
    let scratch = Scratch::new();
    scratch.write("m.hmm", "alphabet {x}\nstate a emits x\nsilent s, t\nbegin -> a\na -> {s: 0.5, t: 0.3, end: 0.2}\ns -> a\nt -> a");
    assert_close(
        &json(&scratch, "explain m.hmm --seq xx")["ln_p"],
        0.1_f64.ln(),
    );
    assert_close(
        &json(&scratch, "explain m.hmm --seq xx --path aa")["factors"][1]["transition"],
        0.8,
    );
    Drawing::legible(&scratch.run("explain m.hmm --seq xxx --format svg").ok());
}

#[test]
fn it_says_where_and_why_the_last_path_died() {
    let scratch = Scratch::new();
    scratch.write(
        "m.hmm",
        "alphabet dna\nstate a emits A\nstate c emits C\nbegin -> a\na -> {a, c}\nc -> end",
    );
    let cases = [
        (
            "--seq C",
            "position 1: from begin the next state must be a, which cannot emit C.",
        ),
        (
            "--seq AAG",
            "position 3: from a the next state must be one of a, c, which cannot emit G.",
        ),
        (
            "--seq ACA",
            "position 3: from c the only way leads to end, and the sequence goes on.",
        ),
        (
            "--seq AA --method posterior",
            "end: the sequence stops in a, with no transition to end.",
        ),
        (
            "--seq AC --path cc",
            "position 1: from begin the next state can be a, but the path asks for c.",
        ),
    ];
    for (flags, cause) in cases {
        let text = scratch.run(&format!("explain m.hmm {flags}")).ok();
        assert!(text.contains(&format!("No path reaches {cause}")), "{text}");
        Drawing::legible(
            &scratch
                .run(&format!("explain m.hmm {flags} --format svg"))
                .ok(),
        );
    }
}

#[test]
fn a_state_of_several_symbols_is_one_row() {
    let scratch = Scratch::new();
    let arguments = "examples/toy_genes.hmm --seq CATGGCCTAAC";
    let table = json(&scratch, &format!("explain {arguments} --method posterior"));
    assert_eq!(table["table"].as_array().unwrap().len(), 7);
    assert_close(
        &table["ln_p"],
        json(&scratch, &format!("score {arguments}"))["ln_p"]
            .as_f64()
            .unwrap(),
    );
    assert_close(
        &cell(&table, "exon", 5),
        cell(&table, "exon", 7).as_f64().unwrap(),
    );
}

#[test]
fn every_trellis_is_legible() {
    let scratch = Scratch::new();
    for arguments in [
        "splice_site.hmm --seq CTTCATGTGAAAGCAGACGTAAGTCA",
        "cpg_islands_8.hmm --seq ACGCG --method forward",
        "fever.hmm --seq 'normal cold dizzy' --method backward --scale ln",
        "casino.hmm --seq 31666 --method posterior",
        "casino.hmm --seq ''",
        "toy_genes.hmm --seq CATGGCCTAAC",
    ] {
        Drawing::legible(
            &scratch
                .run(&format!("explain examples/{arguments} --format svg"))
                .ok(),
        );
    }
}

#[test]
fn input_that_makes_no_table_is_refused() {
    let scratch = Scratch::new();
    let refusal = |arguments: &str| {
        scratch
            .run(&format!("explain examples/lambda.hmm {arguments}"))
            .fails(1)
    };
    assert!(refusal("examples/data/lambda.fa").contains("48,502 symbols"));
    assert!(refusal("--seq ACG --path gc_rich").contains("1 step, but the sequence has 3 symbols"));
    assert!(refusal(&format!("--seq A{}A", "N".repeat(50))).contains("assembly gap"));
    scratch.write("two.fa", ">a\nAC\n>b\nGT\n");
    assert!(refusal("two.fa").contains("--region 'a'"));
}

#[test]
fn values_are_headed_by_the_names_of_their_tracks() {
    let scratch = Scratch::new();
    let source = "track depth: count
track ratio: real
state a emits {depth ~ poisson(2), ratio ~ normal(0, 1)}
begin -> a
a -> a
";
    scratch.write("m.hmm", source);
    scratch.write("in.tsv", "depth\tratio\n3\t0.5\n1\tNA\n");
    for flags in ["--method forward", "--path 'a a'"] {
        let text = scratch.run(&format!("explain m.hmm in.tsv {flags}")).ok();
        assert!(
            text.contains("depth ratio") && !text.contains("symbol"),
            "{text}"
        );
    }
    scratch.run("explain m.hmm in.tsv -o table.svg").ok();
    assert!(scratch.read("table.svg").contains("depth ratio"));
}
