//! A sketch as source text.

use super::choice::{Kind, Observed, Symbols};
use crate::diagnostic::catalogue::{counted, listed, shown};
use crate::formats::table::{Bin, ReadOptions};
use crate::syntax::{spell_name, spell_symbol};
use std::path::Path;

const LINE_CHARACTERS: usize = 100;

/// What the sketch will say.
#[derive(Default)]
pub struct Plan {
    /// The label column and its values, if they name the states.
    pub labels: Option<(String, Vec<String>)>,
    pub alphabet: Option<Symbols>,
    /// The alphabet's column, if it is from a table.
    pub column: Option<String>,
    pub tracks: Vec<Observed>,
    /// A sentence for each column that is no track.
    pub left_out: Vec<String>,
}

impl Plan {
    /// The command that trains the model on the same data.
    pub fn command(&self, file: &Path, data: Option<&Path>, read: &ReadOptions) -> String {
        let path = |path: &Path| path.display().to_string();
        let bin = read.bin.map(|bin| match bin {
            Bin::Bases(width) => width.to_string(),
            Bin::Rows => "rows".into(),
        });
        let flags = [
            ("--column", self.column.clone()),
            ("--by", read.by.clone()),
            ("--label-column", read.label_column.clone()),
            ("--bin", bin),
        ];
        let tracks = (read.tracks.iter())
            .map(|it| ("--track", Some(format!("{}={}", it.name, path(&it.path)))));
        let mut words = vec!["hmmc".into(), "train".into(), path(file)];
        words.extend(data.map(path));
        for (flag, value) in flags.into_iter().chain(tracks) {
            words.extend(value.into_iter().flat_map(|value| [flag.into(), value]));
        }
        words.extend(["-o".into(), "trained.hmm".into()]);
        Vec::from_iter(words.iter().map(|word| for_shell(word))).join(" ")
    }

    /// What the model observes, and what it leaves out.
    pub fn notes(&self) -> Vec<String> {
        let of_column = |name: &String| format!("The symbols are those of {}.", shown(name));
        let mut notes = Vec::from_iter(self.column.as_ref().map(of_column));
        if !self.tracks.is_empty() {
            let names = listed(self.tracks.iter().map(|track| &track.name));
            notes.push(format!("The model observes {names}."));
        }
        [notes, self.left_out.clone()].concat()
    }

    /// The states come first, since a vocabulary may take many lines.
    pub fn source(&self, name: &str, states: usize, command: &str) -> String {
        let mut text = format!(
            "# A sketch from data. Change what you like, and then learn its numbers:\n#   {command}\nmodel {}\n\n",
            spell_name(name)
        );
        let (observed, states) = (self.observed(), self.states(states));
        text += &match observed.lines().count() > states.lines().count() + 20 {
            true => format!("{states}\n{observed}"),
            false => format!("{observed}\n{states}"),
        };
        text
    }

    fn observed(&self) -> String {
        let mut text = String::new();
        if let Some(symbols) = &self.alphabet {
            text += &remark(&Kind::Symbols(symbols.clone()));
            text += &format!("alphabet {}\n", spell(symbols));
        }
        let mut remarks = Vec::new();
        for group in self.tracks.chunk_by(|one, next| one.kind == next.kind) {
            let (kind, remark) = (&group[0].kind, remark(&group[0].kind));
            if !remarks.contains(&remark) {
                text += &remark;
                remarks.push(remark);
            }
            let kind = match kind {
                Kind::Flag => "flag".into(),
                Kind::Poisson | Kind::NegativeBinomial => "count".into(),
                Kind::Symbols(symbols) => spell(symbols),
                _ => "real".into(),
            };
            for names in group.chunks(8) {
                let names = Vec::from_iter(names.iter().map(|track| spell_name(&track.name)));
                text += &format!("track {}: {kind}\n", names.join(", "));
            }
        }
        (self.left_out.iter())
            .for_each(|note| text += &format!("# {}\n", note.replace(char::is_control, " ")));
        text
    }

    fn states(&self, count: usize) -> String {
        let emits = self.emission();
        // The loop's variable would hide a track of its name.
        let mut i = String::from("i");
        while self.tracks.iter().any(|track| track.name == i) {
            i.push('i');
        }
        match &self.labels {
            None => format!(
                "# The number of states. `hmmc train --set k=2..6` tries each, and keeps the best.\n\
                 let k = {count}\n\n\
                 for {i} in 1..k {{\n\
                 state s[{i}] emits {emits}\n\
                 # A state tends to stay. Otherwise it goes to any state.\n\
                 s[{i}] -> {{s[{i}]: 0.8, uniform: rest}}\n\
                 }}\n\
                 begin -> uniform\n"
            ),
            Some((column, labels)) => {
                let names = || labels.iter().map(|label| spell_name(label));
                let states = names().map(|name| format!("state {name} emits {emits}\n"));
                let rows = names().map(|name| format!("{name} -> uniform\n"));
                format!(
                    "# One state for each label in the column {}.\n{}\n\
                     # Any state may follow any other.\nbegin -> uniform\n{}",
                    shown(column),
                    String::from_iter(states),
                    String::from_iter(rows)
                )
            }
        }
    }

    fn emission(&self) -> String {
        let one =
            |track: &Observed| format!("{} ~ {}", spell_name(&track.name), family(&track.kind));
        let each = Vec::from_iter(self.tracks.iter().map(one));
        let is_like_first = |it: &Observed| family(&it.kind) == family(&self.tracks[0].kind);
        let tracks = match &self.tracks[..] {
            [] => return "uniform".into(),
            [only] if self.alphabet.is_none() => return family(&only.kind).into(),
            [first, _, _, ..] if self.tracks.iter().all(is_like_first) => {
                format!("{{_ ~ {}}}", family(&first.kind))
            }
            _ if each.concat().len() < LINE_CHARACTERS / 2 => format!("{{{}}}", each.join(", ")),
            _ => format!("{{\n{}\n}}", each.join("\n")),
        };
        match self.alphabet {
            Some(_) => format!("uniform with {tracks}"),
            None => tracks,
        }
    }
}

fn family(kind: &Kind) -> &'static str {
    match kind {
        Kind::Flag => "bernoulli",
        Kind::Poisson => "poisson",
        Kind::NegativeBinomial => "negbinomial",
        Kind::Normal => "normal",
        Kind::Gamma { has_zeros: false } => "gamma",
        Kind::Gamma { has_zeros: true } => "{0: 0.01, gamma: rest}",
        Kind::Angle => "vonmises",
        Kind::Symbols(_) => "uniform",
    }
}

/// A line of comment that says why a kind was chosen, or nothing.
fn remark(kind: &Kind) -> String {
    let text = match kind {
        Kind::Flag => "Values of 0 or 1.",
        Kind::Poisson => {
            "Counts. If they vary much more than their mean, use `negbinomial` in place of `poisson`."
        }
        Kind::NegativeBinomial => "Counts that vary too much for `poisson`.",
        Kind::Normal => {
            "Measurements. For skewed values above 0, use `gamma` or `lognormal` in place of `normal`."
        }
        Kind::Gamma { has_zeros: false } => "Skewed values above 0.",
        Kind::Gamma { has_zeros: true } => {
            "Skewed values. `gamma` cannot give 0, so 0 has a probability of its own."
        }
        Kind::Angle => "Angles in radians.",
        Kind::Symbols(Symbols::Listed(_, Some((other, rare @ 1..)))) => {
            let rare = counted(*rare, "rare word");
            return format!(
                "# `{other}` stands for any word that is not listed. Training learns it from the data's {rare}.\n"
            );
        }
        Kind::Symbols(Symbols::Listed(_, Some((other, _)))) => {
            return format!("# `{other}` stands for any word that is not listed.\n");
        }
        Kind::Symbols(_) => return String::new(),
    };
    format!("# {text}\n")
}

fn spell(symbols: &Symbols) -> String {
    let (words, other) = match symbols {
        Symbols::BuiltIn(name) => return (*name).into(),
        Symbols::Listed(words, other) => (words, other),
    };
    let mut lines = vec![String::new()];
    for word in words.iter().map(|word| spell_symbol(word)) {
        let last = lines.len() - 1;
        match lines[last].len() {
            0 => lines[last] += &word,
            length if length + word.len() > LINE_CHARACTERS => lines.push(word.into()),
            _ => lines[last] += &format!(", {word}"),
        }
    }
    let other = (other.as_ref()).map_or(String::new(), |it| format!(" other {}", it.0));
    match &lines[..] {
        [only] => format!("{{{only}}}{other}"),
        _ => format!("{{\n{},\n}}{other}", lines.join(",\n")),
    }
}

/// A word as a shell takes it, on one line.
fn for_shell(word: &str) -> String {
    if (word.chars()).all(|it| it.is_alphanumeric() || "-_./=:+,".contains(it)) {
        return word.into();
    }
    let escaped = word.replace(char::is_control, "?").replace('\'', "'\\''");
    format!("'{escaped}'")
}
