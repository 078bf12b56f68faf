//! Models as a newcomer gets them wrong. Each snapshot shows a model above its messages.

use crate::diagnostics_of;
use hmmc::diagnostic::{Diagnostic, Reporter, apply};

/// A name, and a text of a valid model with what replaces it. An empty text is the model's end.
type Slip = (&'static str, &'static str, &'static str);

const ROW: &str = "{A: 0.15, C: 0.42, G: 0.30, T: 0.13}";

const BASE: &str = "\
alphabet dna
let stay = 0.85
state B emits uniform label background
state P emits {A: 0.15, C: 0.42, G: 0.30, T: 0.13}
begin -> {B, P}
B -> {B: stay, P: 0.15}
P -> {P: 0.75, B: rest}
";

const LOOP: &str = "\
alphabet dna
let n = 3
for i in 1..n {
    state M[i] emits uniform
}
begin -> M[1]
for i in 1..n - 1 {
    M[i] -> {M[i]: 0.1, M[i + 1]: 0.9}
}
M[n] -> end
";

const TABLE: &str = "\
alphabet {H, T}
state coin emits order 1 {
    H: [0.9, 0.1]
    T: {H: 0.2, T: 0.8}
}
begin -> coin
coin -> coin
";

const GENE: &str = "\
alphabet dna
state gap emits uniform
begin -> stationary
gap -> {gap: rest, start: 0.01}
mirror {
    state start emits words {ATG: 0.8, GTG: 0.2}
    state codon emits uniform then uniform
        then order 2 uniform except {TAA, TAG, TGA}
        lasts 10.. mean 50
    state stop emits words {TAA, TAG, TGA}
    start -> codon
    codon -> stop
    stop -> gap
    feature CDS from start to stop
}
";

const ONE_TRACK: &str = "\
track quakes: count
state calm emits poisson(15)
begin -> calm
calm -> calm
";

const TRACKS: &str = "\
track step, angle: real
track action: {walk, shop}
state moving emits {
    step ~ {0: 0.01, gamma(mean: 3, sd: 2): rest}
    angle ~ normal(0, 1)
    action ~ {walk: 0.7, shop: 0.3}
}
begin -> moving
moving -> moving
";

const PLANE: &str = "\
track x, y: real
state s emits {(x, y) ~ mvnormal([0, 1], [[1, 0.5], [0.5, 2]])}
begin -> s
s -> s
";

const DEPTH: &str = "\
alphabet dna
track depth: count
state exon emits uniform with {depth ~ poisson(30)}
begin -> exon
exon -> exon
";

const TIED: &str = "\
track ratio: real
tied noise = 0.1
tied stay = 0.999
for i in 1..3 {
    state level[i] emits normal(i - 2, noise)
    level[i] -> {level[i]: stay, _: rest}
}
begin -> uniform
";

const SETS: &str = "\
alphabet dna
let code = 11
let stops[11] = {TAA, TAG, TGA}
let stops[4] = {TAA, TAG}
state codon emits order 2 uniform times 3 except stops[code]
state stop emits words stops[code]
for side in {left, right} {
    state flank[side] emits uniform
}
begin -> flank[left] -> codon -> stop -> flank[right] -> end
";

/// Each valid model, with slips to make in it.
#[rustfmt::skip]
const SLIPS: &[(&str, &[Slip])] = &[
    // Marks
    (BASE, &[
        ("fat_arrow", "B ->", "B =>"),
        ("pasted_arrow", "B ->", "B →"),
        ("split_arrow", "B ->", "B - >"),
        ("colon_for_arrow", "B -> {B", "B: {B"),
        ("no_arrow", "begin ->", "begin"),
        ("equals_for_colon", "{B: stay, P: 0.15}", "{B = stay, P = 0.15}"),
        ("colon_for_equals", "stay = ", "stay: "),
        ("colon_after_keyword", "alphabet dna", "alphabet: dna"),
        ("missing_commas", ROW, "{A: 0.15 C: 0.42 G: 0.30 T: 0.13}"),
        ("missing_commas_in_list", ROW, "[0.15 0.42 0.30 0.13]"),
        ("missing_colons", ROW, "{A 0.15, C 0.42, G 0.30, T 0.13}"),
        ("two_commas", "0.42,", "0.42,,"),
        ("semicolons_between_items", ROW, "{A: 0.15; C: 0.42; G: 0.30; T: 0.13}"),
        ("semicolon_at_the_end", "0.85", "0.85;"),
        ("two_statements_on_a_line", "0.15}\nP", "0.15}; P"),
        ("percent_signs", ROW, "{A: 15%, C: 42%, G: 30%, T: 13%}"),
        ("percent_sign_in_let", "0.85", "85%"),
        ("decimal_commas", ROW, "{A: 0,15, C: 0,42, G: 0,30, T: 0,13}"),
        ("decimal_commas_in_list", ROW, "[0,15, 0,42, 0,30, 0,13]"),
        ("decimal_comma_in_let", "0.85", "0,85"),
        ("decimal_comma_in_a_percentage", "T: 0.13", "T: 0,5%"),
        ("thousands_in_a_fraction", "0.85", "1 - 1/1,000,000"),
        ("spaces_between_thousands", "0.85", "1 - 1/1 000 000"),
        ("x_for_times", "0.85", "8.5x10^-1"),
        ("x_for_times_in_a_row", "T: 0.13", "T: 13x10^-2"),
        ("x_for_times_with_spaces", "T: 0.13", "T: 1.3 x 10^-1"),
        ("thousands_in_weights", ROW, "normalize {A: 1,200, C: 300, G: 2,500, T: 40}"),
        ("symbol_left_out", ", T: 0.13", ""),
        ("slash_comments", "let stay = 0.85", "// it's sticky\nlet stay = 0.85 // mostly"),
        ("block_comment", "let stay", "/* a\n   comment */\nlet stay"),
        ("curly_quotes", "label background", "label “CpG poor”"),
        ("single_quotes", "label background", "label 'CpG poor'"),
        ("pasted_dash", "0.85", "1 – 0.15"),
        ("python_power", "0.85", "0.85**1"),
        ("invisible_character", "state P", "state \u{200B}P"),
        ("stray_character", "0.85", "$0.85"),
        ("full_width_comma", "{B, P}", "{B，P}"),
        ("not_utf8", "background", "r\u{FFFD}gion"),
    ]),
    // Brackets
    (BASE, &[
        ("unclosed_brace", "P: 0.15}", "P: 0.15"),
        ("unclosed_parenthesis", "0.85", "(1 - 0.15"),
        ("unclosed_quote", "background", "\"background"),
        ("closed_by_the_wrong_bracket", "P: 0.15}", "P: 0.15]"),
        ("one_brace_too_many", "P: 0.15}", "P: 0.15}}"),
        ("numbers_in_braces", ROW, "{0.15, 0.42, 0.30, 0.13}"),
        ("names_in_square_brackets", "{B: stay, P: 0.15}", "[B: stay, P: 0.15]"),
        ("parentheses", ROW, "(0.15, 0.42, 0.30, 0.13)"),
        ("no_braces", ROW, "A: 0.15, C: 0.42, G: 0.30, T: 0.13"),
        ("empty_braces", "{B, P}", "{}"),
        ("one_transition_a_line", "P -> {P: 0.75, B: rest}\n", "P -> P: 0.75\nP -> B: 0.25\n"),
        ("alphabet_without_braces", "dna", "A C G T"),
        ("alphabet_in_square_brackets", "dna", "[A, C, G, T]"),
        ("alphabet_range", "dna", "{1..6}"),
        ("row_on_the_next_line", "P emits {", "P emits\n    {"),
    ]),
    // Words
    (BASE, &[
        ("capital_keyword", "state B", "State B"),
        ("misspelled_keyword", "alphabet", "alphabt"),
        ("emit_for_emits", "P emits", "P emit"),
        ("capital_uniform", "uniform", "Uniform"),
        ("british_normalise", "emits {A", "emits normalise {A"),
        ("capital_begin", "begin", "Begin"),
        ("start_for_begin", "begin", "start"),
        ("capital_alphabet", "dna", "DNA"),
        ("letters_for_alphabet", "dna", "HT"),
        ("no_state_keyword", "state B", "B"),
        ("no_let", "let ", ""),
        ("no_emits", "P emits", "P"),
        ("no_emission", " emits uniform label background", ""),
        ("transition_keyword", "B ->", "transition B ->"),
        ("two_states_at_once", "state B emits", "state B, C emits"),
        ("a_sentence", "alphabet", "My first model\nalphabet"),
        ("name_with_a_hyphen", "background", "low-gc"),
        ("name_with_a_space", "background", "low gc"),
        ("name_with_a_digit_first", "background", "5prime"),
        ("reserved_label", "background", "rest"),
        ("declared_end", "", "silent end\n"),
        ("missing_number", "B: stay,", "B: ,"),
        ("function_call", "0.85", "exp(-0.16)"),
        ("rest_in_a_formula", "B: rest", "B: rest/2"),
        ("unquoted_sequence", "", "expect probability GGCA = 0.005\n"),
        ("order_in_capitals", "emits uniform", "emits Order 1 uniform"),
        ("half_a_statement", "", "expect\n"),
    ]),
    // Names
    (BASE, &[
        ("unknown_target", "P: 0.15}", "Q: 0.15}"),
        ("wrong_case_source", "P -> {P", "p -> {p"),
        ("wrong_case_symbols", ROW, "{a: 0.15, c: 0.42, g: 0.30, t: 0.13}"),
        ("u_in_dna", "T: 0.13", "U: 0.13"),
        ("ambiguity_code", "T: 0.13", "T: 0.12, N: 0.01"),
        ("misspelled_number", "B: stay", "B: sty"),
        ("label_for_state", "B: rest", "background: rest"),
        ("symbol_for_state", "{B, P}", "{B, A}"),
        ("capital_end", "B: rest", "End: rest"),
        ("let_after_its_use", "let stay = 0.85", "let stay = 1 - leave\nlet leave = 0.15"),
        ("state_twice", "state P", "state B emits uniform\nstate P"),
        ("key_twice", "G: 0.30", "C: 0.30"),
        ("source_twice", "P -> {P: 0.75, B: rest}\n", "P -> P\nP -> B\n"),
        ("alphabet_twice", "", "alphabet rna\n"),
        ("emission_twice", "emits uniform label background", "emits flat\nemission flat = uniform\nemission flat = A"),
        ("quoted_variable", "", "let \"a b\" = 1\n"),
        ("symbol_with_a_space", "dna", "{A, C, G, T, \"no call\"}"),
        ("unknown_token_is_a_symbol", "dna", "{A, C, G, T} unknown T"),
        ("let_twice", "", "let stay = 0.9\n"),
        ("set_named_as_a_symbol", "", "let A = {C, G}\n"),
        ("symbol_twice", "dna", "{A, C, G, G}"),
        ("unknown_for_dna", "dna", "dna unknown \"?\""),
        ("empty_name", "background", "\"\""),
        ("unused_let_and_emission", "", "let leave = 0.1\nemission flat = uniform\n"),
        ("circular_emission", "emits uniform label background", "emits flat\nemission flat = flat then flat"),
        ("fixed_use_of_shared_emission", "emits uniform label background", "emits fixed flat\nemission flat = uniform"),
    ]),
    // Numbers
    (BASE, &[
        ("sum_too_low", "P: 0.15}", "P: 0.05}"),
        ("sum_too_high", "C: 0.42", "C: 0.52"),
        ("counts", ROW, "{A: 15, C: 42, G: 30, T: 13}"),
        ("rounded", ROW, "[0.333, 0.333, 0.167, 0.166]"),
        ("too_far_off_for_rounding", ROW, "[0.333, 0.333, 0.167, 0.162]"),
        ("negative_rest", "P: 0.75", "P: 1.25"),
        ("rest_for_no_key", "T: 0.13", "T: 0.03, _: rest"),
        ("zero_weights", ROW, "normalize [0, 0, 0, 0]"),
        ("fixed_group", "{B, P}", "{fixed {B, P}: 1}"),
        ("two_rests", "P: 0.75", "P: rest"),
        ("rest_of_weights", "{P: 0.75", "normalize {P: 0.75"),
        ("rest_as_key", "B: rest", "rest: 0.25"),
        ("negative", "0.15}", "-0.15}"),
        ("division_by_zero", "0.85", "1/0"),
        ("short_list", ROW, "[0.5, 0.2, 0.3]"),
        ("long_list_of_states", "{P: 0.75, B: rest}", "[0.2, 0.7, 0.1]"),
        ("key_without_probability", "B: rest", "B"),
        ("wrong_sum_in_a_group", "{P: 0.75, B: rest}", "{{P: 0.7, B: 0.2}: 1}"),
        ("matrix_without_order", ROW, "{A: uniform, _: [0.1, 0.4, 0.4, 0.1]}"),
    ]),
    // Structure
    (BASE, &[
        ("no_alphabet", "alphabet dna\n", ""),
        ("no_begin", "begin -> {B, P}\n", ""),
        ("no_transitions", "P -> {P: 0.75, B: rest}\n", ""),
        ("nothing", BASE, "# To do\n"),
        ("back_to_begin", "B: rest", "begin: rest"),
        ("out_of_end", "", "end -> B\n"),
        ("stationary_row", "{P: 0.75, B: rest}", "stationary"),
        ("stationary_with_end", "{B, P}\nB -> {B: stay, P", "stationary\nB -> {B: stay, end"),
        ("silent_cycle", "B: rest}\n", "X: rest}\nsilent X, Y\nX -> Y\nY -> {X, B}\n"),
        ("unreachable_end", "", "state Q emits uniform\nQ -> end\n"),
        ("unreachable_states", "", "state Q emits uniform\nstate R emits uniform\nQ -> R\nR -> B\n"),
        ("dead_end", "P: 0.15}\nP -> {P: 0.75, B: rest}\n", "end: 0.15}\nP -> P\n"),
        ("never_emitted", "uniform label background\nstate P emits {A: 0.15, C: 0.42, G: 0.30, T: 0.13}", "{A, T}\nstate P emits C"),
        ("many_slips_at_once", BASE, "alphabet dna\nlet spare = 1\nstate B emits {A: 0.5, X: 0.5}\nstate P emits [0.5, 0.5]\nstate Q emits uniform\nbegin => {B, P}\nB -> {B: 0.8, P: 0.1\nP -> {P: 0.8, Q: 0.1}\n"),
        ("hmmer_file", BASE, "HMMER3/f [3.3.2 | Nov 2020]\nNAME  globins\n"),
        ("stochhmm_file", BASE, "#STOCHHMM MODEL FILE\nMODEL INFORMATION\n"),
        ("chromhmm_file", BASE, "2\t1\tE\t-12.5\t9\nprobinit\t1\t1.0\n"),
        ("snap_file", BASE, "zoeHMM worm 6 8 6 7\n"),
        ("fasta_file", BASE, ">chr1\nACGT\n"),
    ]),
    // Expectations
    (BASE, &[
        ("wrong_probability", "", "expect probability \"GGCA\" = 0.003\n"),
        ("wrong_path", "", "expect path \"GGCA\" = \"BBPP\"\n"),
        ("impossible", "begin -> {B, P}\n", "begin -> B\nexpect probability \"GC\" via \"PP\" = 0.1\n"),
        ("symbol_outside_the_alphabet", "", "expect probability \"GG!A\" = 0.005\n"),
        ("unknown_state_in_path", "", "expect path \"GGCA\" = \"BBXP\"\n"),
        ("short_path", "", "expect probability \"GGCA\" via \"BBB\" = 0.005\n"),
    ]),
    // Loops
    (LOOP, &[
        ("one_turn_too_many", "1..n - 1 {\n    M[i] -> {M[i]: 0.1, M[i + 1]: 0.9}\n}\nM[n] -> end", "1..n {\n    M[i] -> {M[i]: 0.1, M[i + 1]: 0.9}\n}"),
        ("one_turn_too_few", "n - 1 {", "n - 2 {"),
        ("wrong_sum_in_every_turn", "0.9", "0.8"),
        ("no_index", "state M[i]", "state M"),
        ("variable_named_as_a_state", "M[n] -> end", "M[n] -> i -> end\nsilent i"),
        ("wrong_variable", "state M[i]", "state M[j]"),
        ("detached_index", "M[i] emits", "M [i] emits"),
        ("fractional_range", "n = 3", "n = 2.5"),
        ("python_range", "1..n {", "range(n) {"),
        ("colon_in_range", "1..n {", "1:n {"),
        ("three_dots", "1..n {", "1...n {"),
        ("unclosed_loop", "uniform\n}", "uniform"),
        ("unclosed_row_in_loop", "0.9}", "0.9"),
        ("brace_on_the_next_line", "1..n {", "1..n\n{"),
        ("colon_for_braces", "1..n {\n    state M[i] emits uniform\n}", "1..n:\n    state M[i] emits uniform"),
        ("variable_outside_its_loop", "M[n]", "M[i]"),
        ("backward_range", "M[n] -> end", "M[n] -> end\nfor k in 3..1 { silent D[k] }"),
        ("too_many_states", "n = 3", "n = 1e6"),
        ("too_many_turns", "n = 3", "n = 1e12"),
    ]),
    // Tables
    (TABLE, &[
        ("missing_context", "    T: {H: 0.2, T: 0.8}\n", ""),
        ("context_too_long", "    T:", "    HT:"),
        ("context_twice", "    T:", "    H:"),
        ("wrong_case_context", "    T:", "    t:"),
        ("number_for_row", "[0.9, 0.1]", "0.9"),
        ("wrong_sum_in_row", "0.9", "0.8"),
        ("unclosed_list_in_table", "0.1]", "0.1"),
        ("unclosed_row_in_table", "0.8}", "0.8"),
        ("unclosed_table", "0.8}\n}", "0.8}"),
        ("no_order_number", "order 1", "order"),
        ("order_too_high", "order 1", "order 40"),
        ("many_rounded_rows", "order 1 {\n    H: [0.9, 0.1]\n    T: {H: 0.2, T: 0.8}", "order 3 {\n    HHH: [0.33, 0.66]\n    HHT: [0.33, 0.66]\n    HTH: [0.33, 0.66]\n    HTT: [0.33, 0.66]\n    _: [0.33, 0.66]"),
        ("null_of_words", "begin", "null words {HT}\nbegin"),
        ("mirror_without_strands", "begin -> coin", "mirror { begin -> coin }"),
        ("mask_without_bases", "", "mask 50 excludes coin"),
        ("mask_without_excludes", "", "mask 50 coin"),
    ]),
    // Habits from other languages and tools
    (BASE, &[
        ("transitions_in_braces_a_line", "P -> {P: 0.75, B: rest}", "P -> {P: 0.75} # mostly\nP -> {B: 0.25}"),
        ("transitions_as_in_graphviz", "P -> {P: 0.75, B: rest}", "P -> P [0.75]\nP -> B [0.25]"),
        ("probability_before_its_key", "{P: 0.75, B: rest}", "{0.75: P, 0.25: B}"),
        ("indented_items", " emits {A: 0.15, C: 0.42, G: 0.30, T: 0.13}", ":\n  A: 0.15\n  C: 0.42\n  G: 0.30\n  T: 0.13"),
        ("model_block", BASE, "model m {\n  visible A\n  begin -> A\n  A -> A\n}\n"),
        ("transitions_block", "P -> {P: 0.75, B: rest}", "transitions {\n  P -> {P: 0.75, B: rest}\n}"),
        ("list_of_states", "let stay", "states B, P\nlet stay"),
        ("state_block", "emits uniform label background", "{\n  emits uniform\n}"),
        ("label_before_emits", "emits uniform label background", "label background emits uniform"),
        ("logarithms", ROW, "{A: -1.9, C: -0.87, G: -1.2, T: -2.04}"),
        ("normal_distribution", ROW, "normal(0, 1)"),
        ("pairs_of_symbols", ROW, "{AT: 0.28, GC: 0.72}"),
        ("two_way_arrow", "P -> {P: 0.75, B: rest}", "P <-> B"),
        ("self_as_target", "{P: 0.75, B: rest}", "{self: 0.75, B: rest}"),
        ("staying_left_out", "{P: 0.75, B: rest}", "{B: 0.25}"),
        ("double_equals", "", "expect path \"A\" == \"B\""),
        ("initial_vector", "begin -> {B, P}", "pi = [0.8, 0.2]"),
        ("transition_matrix", "", "A = [[0.85, 0.15], [0.25, 0.75]]\n"),
        ("list_of_observations", "alphabet dna", "observations A, C, G, T"),
        ("python_observations", "alphabet dna", "observations = [\"A\", \"C\", \"G\", \"T\"]"),
        ("full_stop", "B: rest}", "B: rest}."),
    ]),
    (LOOP, &[
        ("condition", "1..n - 1 {\n    M[i] -> {M[i]: 0.1, M[i + 1]: 0.9}", "1..n {\n    if i < n {\n        M[i] -> M[i + 1]\n    }"),
    ]),
    // Tracks and families
    (ONE_TRACK, &[
        ("no_track", "track quakes: count\n", ""),
        ("track_without_kind", ": count", ""),
        ("track_without_colon", ": count", " count"),
        ("track_with_equals", ": count", " = count"),
        ("tracks_for_track", "track ", "tracks "),
        ("int_for_count", "count", "int"),
        ("unknown_kind", "count", "text"),
        ("other_on_counts", "count", "count other rare"),
        ("track_twice", "quakes", "quakes, Quakes"),
        ("r_family", "poisson", "dpois"),
        ("scipy_family", "poisson", "stats.poisson"),
        ("capital_family", "poisson", "Poisson"),
        ("misspelled_bare_family", "poisson(15)", "poison"),
        ("family_that_we_lack", "poisson(15)", "geometric(0.1)"),
        ("r_parameter", "15", "lambda = 15"),
        ("r_family_and_parameter", "poisson(15)", "dnbinom(size = 2, mu=15)"),
        ("r_family_by_position", "poisson(15)", "dnbinom(2, 0.1)"),
        ("equals_for_parameter", "15", "mean = 15"),
        ("negative_mean", "15", "-15"),
        ("extra_parameter", "15", "15, 4"),
        ("empty_parentheses", "15", ""),
        ("real_family_on_counts", "poisson(15)", "normal(15, 4)"),
        ("parameters_without_brackets", "poisson(15)", "poisson 15"),
        ("sum_of_families", "poisson(15)", "poisson(15) + poisson(3)"),
        ("fixed_after_a_family", "poisson(15)", "poisson(15) fixed"),
        ("tilde_for_emits", "emits", "~"),
        ("family_in_a_let", "state calm emits poisson(15)", "let usual = poisson(15)\nstate calm emits usual"),
        ("range_for_a_kind", ": count", ": 0..50"),
        ("track_name_with_a_space", "quakes", "strong quakes"),
        ("uniform_counts", "poisson(15)", "uniform"),
        ("fraction_as_count", "poisson(15)", "{0.5: 0.1, poisson(15): rest}"),
        ("point_twice", "poisson(15)", "{0: 0.1, 0.0: 0.1, poisson(15): rest}"),
        ("wrong_sum_of_weights", "poisson(15)", "{0: 0.1, poisson(15): 0.8}"),
        ("weight_before_its_family", "poisson(15)", "{0.9: poisson(15), 0.1: poisson(40)}"),
        ("fixed_bare_family", "poisson(15)", "fixed poisson"),
        ("bare_null", "", "null poisson\n"),
        ("order_on_track", "poisson", "order 1 poisson"),
        ("tilde_without_braces", "poisson", "quakes ~ poisson"),
        ("shared_in_mixture", "poisson(15)", "{0: 0.1, busy: rest}\nemission busy = poisson(15)"),
        ("family_as_target", "-> calm\ncalm -> calm", "-> calm\ncalm -> poisson(3)"),
        ("mirror_without_alphabet", "begin -> calm", "mirror { begin -> calm }"),
        ("bare_expect", "poisson(15)", "poisson\nexpect probability \"3\" = 0.1"),
        ("fraction_in_expect", "", "expect probability \"13 2.5\" = 0.1\n"),
    ]),
    (TRACKS, &[
        ("forgotten_track", "    angle ~ normal(0, 1)\n", ""),
        ("misspelled_track", "angle ~", "angel ~"),
        ("track_given_twice", "angle ~", "step ~"),
        ("colon_for_tilde", "angle ~", "angle:"),
        ("equals_for_tilde", "angle ~", "angle ="),
        ("no_tilde", "angle ~", "angle"),
        ("pasted_tilde", "angle ~", "angle ∼"),
        ("gaussian", "normal", "gaussian"),
        ("parameters_in_square_brackets", "normal(0, 1)", "normal[0.5, 1]"),
        ("parameters_in_braces", "normal(0, 1)", "normal{mean: 0, sd: 1}"),
        ("parameters_without_colons", "normal(0, 1)", "normal(mean 0, sd 1)"),
        ("question_marks_as_parameters", "normal(0, 1)", "normal(?, ?)"),
        ("fixed_after_a_parameter", "normal(0, 1)", "normal(0 fixed, 1)"),
        ("tied_before_a_parameter", "normal(0, 1)", "normal(0, tied 1)"),
        ("parameter_of_another_state", "normal(0, 1)", "normal(calm.mean, 1)"),
        ("tilde_as_a_statement", "", "step ~ normal(0, 1)\n"),
        ("vector_as_a_kind", "angle: real", "angle: real[2]"),
        ("tracks_without_a_comma", "step, angle", "step angle"),
        ("two_kinds_in_one_track_statement", "real\ntrack action", "real, action"),
        ("variance_for_sd", "normal(0, 1)", "normal(mean: 0, variance: 4)"),
        ("scipy_parameters", "normal(0, 1)", "norm(loc=0, scale=1)"),
        ("shape_and_rate", "mean: 3, sd: 2", "shape: 2, rate: 0.5"),
        ("missing_parameter", "normal(0, 1)", "normal(0)"),
        ("parameter_twice", "normal(0, 1)", "normal(0, mean: 1)"),
        ("zero_sd", "normal(0, 1)", "normal(0, 0)"),
        ("list_for_number", "normal(0, 1)", "normal([0, 1], 1)"),
        ("count_family_on_reals", "normal(0, 1)", "poisson(3)"),
        ("family_on_symbols", "{walk: 0.7, shop: 0.3}", "bernoulli(0.7)"),
        ("unknown_symbol_of_track", "shop: 0.3", "shpo: 0.3"),
        ("symbol_of_track_never_emitted", "{walk: 0.7, shop: 0.3}", "walk"),
        ("shared_by_two_kinds", "normal(0, 1)\n    action ~ {walk: 0.7, shop: 0.3}\n}", "wide\n    action ~ wide\n}\nemission wide = normal(0, 9)"),
        ("short_row_in_expect", "", "expect probability \"1.5 0.2 walk; 0.7 shop\" = 0.1\n"),
    ]),
    (PLANE, &[
        ("which_track", "{(x, y) ~ mvnormal([0, 1], [[1, 0.5], [0.5, 2]])}", "normal(0, 1)"),
        ("colons_for_bare_families", "{(x, y) ~ mvnormal([0, 1], [[1, 0.5], [0.5, 2]])}", "{x: normal, y: gamma}"),
        ("normal_of_two_tracks", "mvnormal([0, 1], [[1, 0.5], [0.5, 2]])", "normal(0, 1)"),
        ("short_mean", "[0, 1]", "[0]"),
        ("tracks_without_parentheses", "(x, y)", "x, y"),
        ("tied_list", "state s emits {(x, y) ~ mvnormal([0, 1]", "tied m = [0, 1]\nstate s emits {(x, y) ~ mvnormal(m"),
        ("r_vector", "[0, 1]", "c(0, 1)"),
        ("diagonal_for_covariance", "[[1, 0.5], [0.5, 2]]", "[1, 2]"),
        ("asymmetric_covariance", "[0.5, 2]", "[0.4, 2]"),
        ("impossible_covariance", "2]]", "0.2]]"),
    ]),
    (DEPTH, &[
        ("no_with", " with {depth ~ poisson(30)}", ""),
        ("no_symbols", "uniform with ", ""),
        ("symbols_after_with", "{depth ~ poisson(30)}", "both\nemission both = flat with poisson(3)\nemission flat = uniform"),
        ("second_with", "state exon emits uniform", "emission both = uniform with poisson(3)\nstate exon emits both"),
    ]),
    (TIED, &[
        ("tied_in_formula", "noise)", "2 * noise)"),
        ("family_without_emits", " emits", ""),
        ("tied_without_a_value", "noise = 0.1", "noise"),
        ("two_tied_numbers_on_a_line", "\ntied stay", ", stay"),
        ("tied_after_its_use", "tied noise = 0.1\ntied stay = 0.999", "tied stay = noise\ntied noise = 0.1"),
        ("tied_under_fixed", "normal", "fixed normal"),
        ("tied_in_null", "", "null normal(0, noise)\n"),
        ("plain_entry_in_tied_row", "_: rest", "_: 0.0005"),
        ("tied_row_without_rest", "_: rest", "_: noise"),
        ("tied_in_inner_row", "{level[i]: stay, _: rest}", "{{level[i]: stay, _: rest}: 1}"),
        ("tied_lengths", "noise)", "noise) lasts {1: stay, 2: rest}"),
        ("impossible_tied_number", "0.1", "-0.1"),
        ("unused_tied", "", "tied spare = 0.5\n"),
    ]),
    // Sets, `times` and chains
    (SETS, &[
        ("unknown_code", "= 11", "= 5"),
        ("unknown_index_in_a_set", "state stop emits words stops[code]", "let all = {TTT, stops[5]}\nstate stop emits words all"),
        ("indexed_let_twice", "[4]", "[11]"),
        ("member_twice", "TAG, TGA", "TAG, TAG"),
        ("weights_in_a_set", "{TAA, TAG}", "{TAA: 0.7, TAG: 0.3}"),
        ("empty_set_as_row", "{TAA, TAG, TGA}", "{}"),
        ("set_as_number", "times 3", "times stops[4]"),
        ("loop_over_a_number", "flank[right] -> end", "flank[right] -> end\nfor k in 3 {\n    expect path \"ACCCTAAA\" = \"flank[left] codon codon codon stop stop stop flank[right]\"\n}"),
        ("unknown_set", "{left, right}", "sides"),
        ("misspelled_member", "flank[right] ->", "flank[rihgt] ->"),
        ("fractional_times", "times 3", "times 2.5"),
        ("zero_times", "times 3", "times 0"),
        ("too_many_times", "times 3", "times 1e9"),
        ("chain_and_row", "", "stop -> end\n"),
        ("row_inside_a_chain", "codon ->", "{codon: 1} ->"),
        ("other_for_dna", "dna", "dna other N"),
    ]),
    // Genes
    (GENE, &[
        ("words_of_two_lengths", "GTG", "GTGA"),
        ("u_in_a_word", "words {TAA", "words {UAA"),
        ("uniform_words", "{ATG: 0.8, GTG: 0.2}", "uniform"),
        ("then_at_the_end_of_a_line", "uniform\n        then", "uniform then\n       "),
        ("lasts_nothing", "10.. mean 50", "0"),
        ("backward_lengths", "10.. mean 50", "30..15"),
        ("mean_below_minimum", "mean 50", "mean 5"),
        ("no_mean", ".. mean 50", ".."),
        ("lengths_that_do_not_sum", "10.. mean 50", "{3: 0.4, 4: 0.5}"),
        ("anchor_outside_its_state", "to stop", "to stop.4"),
        ("silent_anchor", "to stop\n", "to skip\n    silent skip\n    skip -> gap\n"),
        ("unknown_anchor", "to stop", "to stopp"),
        ("nested_mirror", "    stop -> gap\n", "    mirror { stop -> gap }\n"),
        ("unclosed_mirror", "stop\n}", "stop"),
    ]),
];

/// The slips that are several, or that leave something else to be said too.
const SEVERAL: &[&str] = &[
    "many_slips_at_once",
    "missing_number",
    "unused_let_and_emission",
    "silent_anchor",
    "variable_named_as_a_state",
];

/// Each slip's name and model.
pub fn broken_models() -> impl Iterator<Item = (&'static str, String)> {
    SLIPS.iter().flat_map(|&(valid, slips)| {
        slips.iter().map(move |&(name, right, wrong)| {
            assert!(valid.contains(right), "{name} changes nothing");
            match right {
                "" => (name, format!("{valid}{wrong}")),
                _ => (name, valid.replacen(right, wrong, 1)),
            }
        })
    })
}

#[test]
fn the_unbroken_models_are_clean() {
    for (valid, _) in SLIPS {
        assert_eq!(diagnostics_of(valid), []);
    }
}

#[test]
fn messages() {
    for (name, source) in broken_models() {
        let reporter = Reporter::new("model.hmm", &source);
        let human = |diagnostic: &Diagnostic| reporter.human(diagnostic, false);
        let messages: String = diagnostics_of(&source).iter().map(human).collect();
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(name, format!("{source}\n{messages}"));
        });
    }
}

#[test]
fn one_slip_gives_one_message() {
    let odd: Vec<_> = broken_models()
        .filter(|(name, source)| (diagnostics_of(source).len() == 1) == SEVERAL.contains(name))
        .map(|(name, _)| name)
        .collect();
    assert_eq!(odd, [""; 0]);
}

#[test]
fn every_fix_leaves_a_clean_model() {
    let mut unfixed = Vec::new();
    for (name, source) in broken_models().filter(|(name, _)| !SEVERAL.contains(name)) {
        for fix in diagnostics_of(&source)
            .iter()
            .flat_map(|diagnostic| &diagnostic.fixes)
        {
            let is_clean = diagnostics_of(&apply(&source, &fix.edits)).is_empty();
            if !is_clean {
                unfixed.push(name);
            }
        }
    }
    assert_eq!(unfixed, [""; 0]);
}
