use crate::common::Scratch;
use crate::drawing::Drawing;

/// Each symbol gives its state away.
const PLAIN: &str = "alphabet dna\nstate a emits {A, T}\nstate c emits C\nbegin -> uniform\na -> uniform\nc -> uniform";
const FIRST_COLOR: &str = "#0072b2";
const ANNOTATION_COLOR: &str = "#1f2328";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("m.hmm", PLAIN);
    scratch
}

/// The left edge and the width of each interval of one colour, in a plot 900 wide.
fn intervals(svg: &str, color: &str) -> Vec<(f64, f64)> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let is_interval = |node: &roxmltree::Node| {
        node.has_tag_name("rect")
            && node.attribute("fill") == Some(color)
            && !node.has_attribute("rx")
    };
    let number = |node: roxmltree::Node, name| node.attribute(name).unwrap().parse().unwrap();
    document
        .descendants()
        .filter(is_interval)
        .map(|node| (number(node, "x"), number(node, "width")))
        .collect()
}

#[test]
fn posterior_path_and_annotation_line_up_in_a_region() {
    let scratch = scratch();
    scratch
        .write("s.fa", ">s\nAAAAACCAAACCCCC\n")
        .write("s.bed", "s\t0\t6\ns\t12\t13\n");
    let svg = scratch
        .run("plot m.hmm s.fa --region s:5-13 --only a --labels s.bed")
        .ok();
    assert_eq!(intervals(&svg, FIRST_COLOR), [(0.0, 100.0), (300.0, 300.0)]);
    assert_eq!(
        intervals(&svg, ANNOTATION_COLOR),
        [(0.0, 200.0), (800.0, 100.0)]
    );
    assert!(svg.contains("M0 95H0V31H100V95H300V31H600V95Z"), "{svg}");
    let drawing = Drawing::legible(&svg);
    assert!(drawing.mentions("s:5-13") && drawing.count("13") == 1 && drawing.count("C") == 5);
}

#[test]
fn a_long_record_is_binned_the_same_on_any_threads() {
    let scratch = scratch();
    scratch.write("s.fa", format!(">s\n{}\n", "ACCC".repeat(50_000)));
    let [one, two] = [1, 2].map(|threads| {
        scratch
            .run(&format!("plot m.hmm s.fa --only a --threads {threads}"))
            .ok()
    });
    assert_eq!(one, two);
    assert!(one.len() < 20_000);
    // A quarter of each bin is `a`, and some position in each is certainly so.
    assert!(
        one.contains("M0 95H0V79H900V95Z") && one.contains("M0 95H0V31H900V95Z"),
        "{one}"
    );
    assert!(Drawing::legible(&one).mentions("mean posterior of 128 symbols"));
}

#[test]
fn records_lie_end_to_end_and_a_gap_is_marked() {
    let scratch = scratch();
    scratch.write(
        "s.fa",
        format!(
            ">one\n{}\n>two\n{}\n",
            "A".repeat(300),
            "N".repeat(300) + &"A".repeat(300)
        ),
    );
    let svg = scratch.run("plot m.hmm s.fa").ok();
    assert_eq!(intervals(&svg, FIRST_COLOR), [(0.0, 300.0), (600.0, 300.0)]);
    let drawing = Drawing::legible(&svg);
    assert_eq!(
        ["one", "two", "assembly gap"].map(|text| drawing.count(text)),
        [1; 3]
    );
}

#[test]
fn features_have_a_panel_for_each_strand() {
    let scratch = Scratch::new();
    scratch.write(
        "m.hmm",
        "alphabet dna\nstate a emits uniform\nbegin -> a\na -> {a, b}
        mirror {\nstate b emits words {AAAC}\nb -> a\nfeature CDS from b to b\n}",
    );
    scratch.write("s.gff3", "##gff-version 3\nseq\t.\tregion\t1\t12\t.\t+\t.\tID=r\nseq\t.\tCDS\t8\t11\t.\t-\t0\tID=c\n");
    let drawing = Drawing::legible(
        &scratch
            .run("plot m.hmm --seq CAAACCCGTTTC --labels s.gff3")
            .ok(),
    );
    assert_eq!(
        ["CDS, plus strand", "CDS, minus strand"].map(|text| drawing.count(text)),
        [1; 2]
    );
    assert_eq!(drawing.count("annotation"), 3, "two lanes, and the legend");
}

#[test]
fn a_record_without_a_path_is_named_and_left_blank() {
    let scratch = scratch();
    scratch.write("s.fa", ">bad\nAGA\n>good\nAAA\n");
    assert!(
        scratch
            .run("plot m.hmm s.fa -o s.svg")
            .fails(1)
            .contains("`bad`: no path reaches position 2")
    );
    assert_eq!(
        intervals(&scratch.read("s.svg"), FIRST_COLOR),
        [(450.0, 450.0)]
    );
}

#[test]
fn slips_are_named() {
    let scratch = scratch();
    scratch.write("s.bed", "chr1\t0\t2\n");
    let unmatched = scratch.run("plot m.hmm --seq AC --labels s.bed").stderr;
    assert!(
        unmatched.contains("`chr1`") && unmatched.contains("`seq`"),
        "{unmatched}"
    );
    assert!(
        scratch
            .run("plot m.hmm --seq ''")
            .fails(1)
            .contains("no symbols")
    );
    assert!(
        scratch
            .run("plot m.hmm --seq AC --labels s.bed --format svg -o s.bed")
            .fails(2)
            .contains("is an input")
    );
}

#[test]
fn values_are_drawn_under_the_path_in_its_colours() {
    let scratch = Scratch::new();
    let model = "track depth: count\ntrack mark: flag\nbegin -> uniform\na -> uniform\nb -> uniform\n\
                 state a emits {depth ~ poisson(1), mark ~ bernoulli(0.5)}\n\
                 state b emits {depth ~ poisson(40), mark ~ bernoulli(0.5)}";
    let table = "chrom,pos,depth,mark\nc,1000,0,0\nc,2000,40,1\nc,3000,NA,1\nc,9000,40,0\n";
    (scratch.write("m.hmm", model).write("t.csv", table)).write("t.bed", "c\t1500\t3500\tb\n");
    let svg = scratch.run("plot m.hmm t.csv --labels t.bed").ok();
    let drawing = Drawing::legible(&svg);
    assert!(
        ["c:1,000-9,000", "depth", "mark", "40"]
            .iter()
            .all(|it| drawing.mentions(it))
    );
    // The annotation counts bases, and covers the second and the third row.
    assert_eq!(intervals(&svg, ANNOTATION_COLOR), [(225.0, 450.0)]);
    let document = roxmltree::Document::parse(&svg).unwrap();
    let points = |color| {
        let own = document
            .descendants()
            .filter(|it| it.attribute("fill") == Some(color));
        own.filter_map(|it| it.attribute("d"))
            .map(|it| it.matches('a').count() / 2)
            .sum::<usize>()
    };
    assert_eq!([points(FIRST_COLOR), points("#e69f00")], [1, 2]);
}

#[test]
fn any_values_give_a_legible_plot_of_bounded_size() {
    let scratch = Scratch::new();
    scratch.write(
        "m.hmm",
        "track x: real\nstate a emits normal(0, 1e100)\nbegin -> a\na -> a",
    );
    let long: String = (0..200_000).map(|it| format!("{}\n", it % 7)).collect();
    for values in [
        "5",
        "NA NA",
        "1e-30 3e-30",
        "-1e100 1e100",
        "1e20 1e20",
        &(long + "1e9"),
    ] {
        let svg = scratch.pipe("plot m.hmm", values).ok();
        assert!(svg.len() < 200_000 && !svg.contains("NaN"));
        let is_cut = Drawing::legible(&svg).mentions("beyond a scale");
        assert_eq!(is_cut, values.len() > 100);
    }
}

#[test]
fn many_indexed_states_keep_their_own_panels_and_colours() {
    let scratch = Scratch::new();
    let model = "track x: real\nbegin -> uniform\nfor i in 1..14 {\n\
                 state s[i] emits normal(10 * i, 1)\ns[i] -> uniform\n}\n";
    let svg = scratch
        .write("m.hmm", model)
        .pipe("plot m.hmm", "10 20 30")
        .ok();
    let drawing = Drawing::legible(&svg);
    assert!(drawing.mentions("s[12]") && svg.contains("#e69f00"));
    assert!(drawing.mentions("no room for `s[13]` and `s[14]`"));
}

#[test]
fn the_axis_names_the_first_base_after_a_hole() {
    let scratch = Scratch::new();
    scratch.write(
        "m.hmm",
        "track x: real\nstate a emits normal(0, 1)\nbegin -> a\na -> a",
    );
    let bases = (1_000_000..1_000_050).chain(1_537_001..1_537_050);
    let rows = String::from_iter(bases.map(|base| format!("c,{base},0\n")));
    let svg = scratch
        .pipe("plot m.hmm", format!("chrom,pos,x\n{rows}"))
        .ok();
    let drawing = Drawing::legible(&svg);
    assert!(drawing.mentions("1,537,000") && !drawing.mentions("1,100,000"));
}
