//! Every error that lowering can find, under the model that causes it.

use hmmc::diagnostic::Reporter;
use hmmc::driver;

const HOST: &str = "state host emits uniform\nbegin -> host\nhost -> {host, a}\n";

fn snapshot(name: &str, code: &str, statements: &str) {
    let source = format!("alphabet dna\n{statements}\n");
    let diagnostics = driver::build(&source, "model").diagnostics;
    let errors: Vec<_> = diagnostics.iter().filter(|d| d.is_error()).collect();
    let codes: Vec<_> = errors.iter().map(|error| error.code).collect();
    assert_eq!(codes, [code], "{diagnostics:#?}");
    let message = Reporter::new("model.hmm", &source).human(errors[0], false);
    insta::assert_snapshot!(name, format!("{source}\n{message}"));
}

fn state(name: &str, code: &str, emission: &str) {
    snapshot(
        name,
        code,
        &format!("state a emits {emission}\nbegin -> a\na -> a"),
    );
}

fn mirror(name: &str, code: &str, outside: &str, inside: &str) {
    let inside = inside.replace('\n', "\n    ");
    let block = format!("mirror {{\n    state a emits uniform\n    {inside}\n}}");
    snapshot(name, code, &format!("{outside}{block}"));
}

#[test]
fn stationary() {
    let rows = "state a emits uniform\nstate b emits uniform\nbegin -> stationary\na -> a\nb -> b";
    snapshot("stationary_not_unique", "stationary-not-unique", rows);
}

#[test]
fn except() {
    state(
        "emptied_row",
        "except-empties-row",
        "{A, G} except {TAA, TAG}",
    );
    state(
        "emptied_words",
        "except-empties-row",
        "words {TAA, TGA} except {A}",
    );
    state(
        "except_too_long",
        "except-too-long",
        "words {AA, AC} except {TAA}",
    );
}

#[test]
fn limits() {
    state(
        "long_duration",
        "too-large",
        "uniform then uniform lasts 60000",
    );
    state(
        "long_except",
        "too-large",
        "uniform except {ACGTACGTACGTACGTACGT}",
    );
    let features = "for i in 1..300 {\n    feature F over a\n}";
    snapshot(
        "many_features",
        "too-large",
        &format!("state a emits uniform lasts 90000\nbegin -> a\na -> a\n{features}"),
    );
}

#[test]
fn links_of_a_mirror() {
    let other = format!("{HOST}state other emits uniform\nother -> host\n");
    mirror("two_hosts", "mirror-link", &other, "a -> other");
    mirror(
        "begin_inside",
        "mirror-link",
        &HOST.replace("begin -> host", "begin -> {host, a}"),
        "a -> host",
    );
    mirror("end_inside", "mirror-link", HOST, "a -> {host, end}");
    let second = format!("{HOST}mirror {{\n    state b emits uniform\n    b -> host\n}}\n");
    mirror("two_blocks", "mirror-link", &second, "a -> b");
    mirror("never_left", "mirror-never-left", HOST, "a -> a");
}

#[test]
fn crossings() {
    mirror("crossing_out", "strand-crossing", HOST, "a -> mirror host");
    let unreached =
        "state b emits uniform\nstate c emits uniform\na -> {host, b}\nb -> mirror c\nc -> host";
    mirror("crossing_to_nothing", "strand-crossing", HOST, unreached);
    let silent_host = "silent host\nbegin -> host\nhost -> {a, s, t}\n";
    mirror(
        "silent_crossing",
        "strand-crossing",
        silent_host,
        "silent s, t\na -> host\ns -> mirror t\nt -> a",
    );
}

#[test]
fn features() {
    mirror(
        "anchor_outside",
        "feature-strand",
        HOST,
        "a -> host\nfeature gene from a to host",
    );
    let skips = "state b emits uniform\na -> {b, host}\nb -> host\nfeature gene from a to b";
    mirror("not_balanced", "feature-not-balanced", HOST, skips);
}
