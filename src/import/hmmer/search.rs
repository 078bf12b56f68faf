//! Writes profiles as the model that a search runs: local domains, any number, among flanks.

use super::letters::Letters;
use super::read::Profile;
use crate::import::source::{self, Names};
use crate::syntax::spell_name;
use crate::tables::Alphabet;

/// The source of a model of one profile or more, which have one alphabet.
pub fn source(profiles: &[Profile]) -> String {
    let mut taken = Names::default();
    taken.reserve(["flank", "linker", "entry", "exit"]);
    let letters = Letters::new(&profiles[0].alphabet);
    let mut domains = Vec::new();
    for (profile, number) in profiles.iter().zip(1..) {
        let (label, prefix) = match profiles {
            [_] => ("domain".into(), String::new()),
            _ => (taken.unique(&profile.name), format!("{number}, ")),
        };
        let label = spell_name(&label).into();
        domains.push(Domain {
            profile,
            label,
            prefix,
        });
    }
    let mut groups = vec![heading(profiles, &letters)];
    groups.extend(flanks(&profiles[0].alphabet, &letters));
    let entries: Vec<String> = domains.iter().map(Domain::entry).collect();
    groups.push(vec![
        "# A domain may start at any match state, and every stretch of columns is about as likely."
            .into(),
        match &entries[..] {
            [only] => format!("entry -> {only}"),
            _ => format!("entry -> {}", source::set(entries)),
        },
    ]);
    for domain in &domains {
        let numbers = 1..=domain.profile.columns.len();
        groups.extend(numbers.map(|number| domain.column(number, &letters)));
    }
    source::paragraphs(groups)
}

fn heading(profiles: &[Profile], letters: &Letters) -> Vec<String> {
    let mut lines = vec!["# Imported from HMMER3, as a search for local domains.".to_owned()];
    lines.extend(profiles.iter().map(|profile| {
        let facts = [format!("{} columns", profile.columns.len())];
        let facts = [&profile.about[..], &facts].concat().join(", ");
        source::comment(&format!("{}: {facts}", profile.name))
    }));
    if let [only] = profiles {
        lines.push(format!("model {}", spell_name(&only.name)));
    }
    lines.push("# Ambiguous letters are rare symbols here, so that they score as in HMMER.".into());
    lines.push(source::alphabet(&letters.alphabet));
    lines
}

fn flanks(alphabet: &Alphabet, letters: &Letters) -> [Vec<String>; 3] {
    let background = source::list(letters.background());
    let spacing = match alphabet.is_nucleotide() {
        true => "1e6",
        false => "1e4",
    };
    let background = format!(
        "# Inserts and flanks emit the background, so they score nothing, as in HMMER.
emission background = fixed normalize {background}
null background"
    );
    let flank = format!(
        "# The chance that a domain starts at a given place. Lower it to report fewer weak ones.
let domain_rate = 1 / {spacing}
# The chance that the sequence ends there. With `end`, no path can stop halfway through a domain.
let end_rate = 1 / {spacing}
state flank emits background
silent entry
begin -> {{flank: rest, entry: domain_rate}}
flank -> {{flank: rest, entry: domain_rate, end: end_rate}}"
    );
    let linker =
        "# Domains often follow each other closely. These are HMMER's odds for 350 residues.
state linker emits background label flank
silent exit
exit -> {linker: 1/2, flank: rest, end: end_rate / 2}
linker -> {linker: rest, entry: 3/353}";
    [vec![background], vec![flank], vec![linker.into()]]
}

struct Domain<'a> {
    profile: &'a Profile,
    label: String,
    /// The index that tells this profile's states from the others'.
    prefix: String,
}

impl Domain<'_> {
    fn state(&self, kind: char, number: usize) -> String {
        format!("{kind}[{}{number}]", self.prefix)
    }

    /// HMMER weighs each stretch of columns by how often its first match state is used. Entering
    /// in proportion to that and to the ends ahead, then leaving evenly over them, does the same.
    fn entry(&self) -> String {
        let columns = &self.profile.columns;
        let mut used = self.profile.first_match;
        let weights = columns.iter().enumerate().map(|(index, column)| {
            let weight = used * (columns.len() - index) as f64;
            let (matched, deleted) = (&column.matched, &column.deleted);
            used = used * (matched[0] + matched[1]) + (1.0 - used).max(0.0) * deleted[0];
            (self.state('M', index + 1), rounded(weight))
        });
        format!("normalize {}", source::map(weights))
    }

    fn column(&self, number: usize, letters: &Letters) -> Vec<String> {
        let Self { profile, label, .. } = self;
        let column = &profile.columns[number - 1];
        let [m, i, d] = ['M', 'I', 'D'].map(|kind| self.state(kind, number));
        let [next_m, next_d] = ['M', 'D'].map(|kind| self.state(kind, number + 1));
        let emission = source::list(letters.matched(&column.emission).map(rounded));
        let mut states = vec![format!(
            "state {m} emits normalize {emission} label {label}"
        )];
        let ends = profile.columns.len() - number + 1;
        let or_leave = |row: String| match ends {
            1 => "exit".into(),
            _ => format!("{{{row}: rest, exit: 1/{ends}}}"),
        };
        let matched = or_leave(row([&next_m, &i, &next_d], &column.matched));
        let mut rows = vec![format!("{m} -> {matched}")];
        if ends > 1 && column.matched[1] > 0.0 {
            states.push(format!("state {i} emits background label {label}"));
            rows.push(format!("{i} -> {}", row([&next_m, &i], &column.inserted)));
        }
        // A domain starts with a match, so nothing leads to the first delete state.
        if number > 1 {
            states.push(format!("silent {d}"));
            let deleted = or_leave(row([&next_m, &next_d], &column.deleted));
            rows.push(format!("{d} -> {deleted}"));
        }
        [states, rows].concat()
    }
}

/// A distribution in which the likeliest target takes up what rounding leaves.
fn row<const N: usize>(targets: [&String; N], values: &[f64]) -> String {
    let likeliest = (0..N).max_by(|&a, &b| values[a].total_cmp(&values[b]));
    let possible = (0..N).filter(|&index| values[index] > 0.0);
    let amount = |index| match Some(index) == likeliest {
        true => "rest".into(),
        false => source::number(rounded(values[index])),
    };
    source::set(possible.map(|index| format!("{}: {}", targets[index], amount(index))))
}

/// To the five significant digits that the file holds.
fn rounded(value: f64) -> f64 {
    format!("{value:.4e}").parse().unwrap_or(value)
}
