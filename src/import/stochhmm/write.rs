//! Writes a StochHMM model as source. StochHMM takes any weights, so each row is checked here.

use super::file::{Emission, File, Scale, State, Transition, Value, no_equivalent};
use crate::diagnostic::catalogue::shown;
use crate::import::problem::{Problem, Result};
use crate::import::source;
use crate::syntax::{spell_name, spell_word};
use crate::tables::{Alphabet, AlphabetKind, Encoder, Unknown};
use std::collections::HashSet;

/// A row this close to 1 is as good as exact.
const EXACT: f64 = 1e-6;
/// No row further than this from 1 passes for a rounded one.
const ROUNDED: f64 = 0.01;

pub fn source(file: &File, warnings: &mut Vec<Problem>) -> Result<String> {
    check_names(file)?;
    let (inits, states): (Vec<&State>, Vec<&State>) =
        file.states.iter().partition(|state| state.name == "INIT");
    let [init] = inits[..] else {
        return Err("there is no state named `INIT` to begin in".into());
    };
    let alphabet = alphabet(file)?;
    let mut writer = Writer { alphabet, warnings };
    writer.warn_of_ambiguity(file, &states);
    let free_stop = writer.stops_freely(&states)?;
    let mut heading = vec!["# Imported from StochHMM.".to_owned()];
    heading.extend(file.about.iter().map(|line| source::comment(line)));
    heading.push(source::alphabet(&writer.alphabet));
    let declarations = states.iter().map(|state| writer.declaration(state));
    let declarations = declarations.collect::<Result<_>>()?;
    let mut rows = vec![writer.begin(init)?];
    for state in states {
        rows.push(writer.transitions(state, free_stop)?);
    }
    writer.warnings.sort_by_key(|warning| warning.line);
    Ok(source::paragraphs([heading, declarations, rows]))
}

fn check_names(file: &File) -> Result<()> {
    let mut names = HashSet::new();
    for State { line, name, .. } in &file.states {
        if name.is_empty() || *name == "END" || !names.insert(*name) {
            return Err(Problem::at(*line, "this state needs a `NAME:` of its own"));
        }
    }
    names.remove("INIT");
    names.insert("END");
    let mut transitions = file.states.iter().flat_map(|state| &state.transitions);
    if let Some(lost) = transitions.find(|it| !names.contains(it.target)) {
        let message = format!("there is no state {} to go to", shown(lost.target));
        return Err(Problem::at(lost.line, message));
    }
    Ok(())
}

/// The track's alphabet, which must know each ambiguous symbol in the same sense.
fn alphabet(file: &File) -> Result<Alphabet> {
    let mut alphabet = source::alphabet_of(file.symbols.clone());
    // StochHMM reads every undeclared symbol as the first ambiguous one.
    if alphabet.kind == AlphabetKind::Custom && !file.ambiguous.is_empty() {
        alphabet.unknown = Unknown::EveryUnlisted;
    }
    let encoder = Encoder::new(&alphabet);
    for ambiguous in &file.ambiguous {
        let code = encoder.code(ambiguous.symbol);
        let meaning = code.map(|code| alphabet.meaning(code)).unwrap_or_default();
        let ours = meaning.iter().map(|&code| alphabet.spell(code));
        if ours.collect::<HashSet<_>>() != ambiguous.meaning.iter().copied().collect() {
            let construct = format!("{}[{}]", ambiguous.symbol, ambiguous.meaning.join(","));
            let reason = "ambiguous symbols are the IUPAC codes or, in other alphabets, mean \
                          every symbol";
            return Err(Problem::at(
                ambiguous.line,
                no_equivalent(&construct, reason),
            ));
        }
    }
    Ok(alphabet)
}

fn sum<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> Value {
    Value {
        number: values.clone().fold(0.0, |sum, it| sum + it.number),
        rounding: values.map(|it| it.rounding).sum(),
    }
}

impl Value {
    /// Whether only rounding keeps this sum from being 1.
    fn rounds_to_one(self) -> bool {
        (self.number - 1.0).abs() <= self.rounding.min(ROUNDED) + EXACT
    }

    fn shown(self) -> String {
        source::number((self.number * 1e6).round() / 1e6)
    }
}

impl State<'_> {
    fn onward(&self) -> impl Iterator<Item = &Transition<'_>> + Clone {
        self.transitions.iter().filter(|one| one.target != "END")
    }

    fn end(&self) -> f64 {
        let ends = self.transitions.iter().filter(|one| one.target == "END");
        sum(ends.map(|one| &one.value)).number
    }
}

fn targets<'a>(transitions: impl Iterator<Item = &'a Transition<'a>>) -> String {
    source::map(transitions.map(|one| match one.target {
        "END" => ("end".into(), one.value.number),
        name => (spell_name(name), one.value.number),
    }))
}

struct Writer<'a> {
    alphabet: Alphabet,
    warnings: &'a mut Vec<Problem>,
}

impl Writer<'_> {
    fn warn_of_ambiguity(&mut self, file: &File, states: &[&State]) {
        let Some(first) = file.ambiguous.first() else {
            return;
        };
        let averages = |state: &State| state.emission.as_ref().is_some_and(|one| one.averages);
        let mut message = match states.iter().find(|state| !averages(state)) {
            None => "ln P differs from StochHMM's for sequences with ambiguous symbols: hmmc sums \
                     the probabilities of their meanings, where `AVG` takes the mean"
                .to_owned(),
            Some(state) => format!(
                "ln P and the path can differ from StochHMM's for sequences with ambiguous \
                 symbols: there, a state without an `AMBIGUOUS` rule, such as {}, cannot emit \
                 them, and here it can",
                shown(state.name)
            ),
        };
        if (file.symbols.iter()).any(|symbol| symbol.to_lowercase() != symbol.to_uppercase()) {
            message += &format!(
                ". The path can differ where the case of a letter does, as in soft-masked DNA: \
                 StochHMM reads such a letter as {}, and hmmc as the letter itself",
                shown(first.symbol)
            );
        }
        self.warnings.push(Problem::at(first.line, message));
    }

    /// Whether `END` stands beside rows that are whole without it, so that a path may stop anywhere.
    fn stops_freely(&mut self, states: &[&State]) -> Result<bool> {
        let whole = |state: &State| sum(state.transitions.iter().map(|one| &one.value));
        let beside = |state: &State| sum(state.onward().map(|one| &one.value));
        let is_free = |state: &State| {
            let gap = |sum: Value| (sum.number - 1.0).abs();
            beside(state).rounds_to_one() && gap(beside(state)) < gap(whole(state))
        };
        let Some(free) = states.iter().find(|state| is_free(state)) else {
            return match states.iter().any(|state| state.end() > 0.0) {
                true => Ok(false),
                false => Err("no state goes to `END`, so no path can finish".into()),
            };
        };
        let end = source::number(free.end());
        if let Some(other) = states.iter().find(|state| state.end() != free.end()) {
            let reason = format!(
                "{} has `END: {end}` beside a row that sums to 1, but {} has not. Give every \
                 state the same, or make `END` a part of each row's sum",
                shown(free.name),
                shown(other.name)
            );
            return Err(Problem::at(other.line, no_equivalent("END", &reason)));
        }
        if free.end() != 1.0 {
            let message =
                format!("every state's `END: {end}` is left out: this changes ln P, not the path");
            self.warnings.push(Problem::at(free.line, message));
        }
        Ok(true)
    }

    /// What to write before a row to make it a distribution, if only rounding is in the way.
    fn scaling(&mut self, line: usize, sum: Value) -> Result<&'static str> {
        if (sum.number - 1.0).abs() < EXACT {
            return Ok("");
        }
        let sums = format!("this row sums to {}", sum.shown());
        if !sum.rounds_to_one() {
            let message = format!("{sums}, not 1: such weights have no exact equivalent");
            return Err(Problem::at(line, message));
        }
        let message = format!("{sums}, as rounded numbers do, and is scaled to 1");
        self.warnings.push(Problem::at(line, message));
        Ok("normalize ")
    }

    fn begin(&mut self, init: &State) -> Result<String> {
        let total = sum(init.onward().map(|one| &one.value));
        if let Some(emission) = &init.emission {
            return Err(Problem::at(emission.line, "`INIT` cannot emit"));
        } else if total.number == 0.0 {
            return Err(Problem::at(init.line, "`INIT` leads to no state"));
        } else if (total.number - 1.0).abs() < EXACT {
            return Ok(format!("begin -> {}", targets(init.onward())));
        }
        let message = format!(
            "the transitions of `INIT` sum to {} and are scaled to 1: this changes ln P, not the path",
            total.shown()
        );
        self.warnings.push(Problem::at(init.line, message));
        Ok(format!("begin -> normalize {}", targets(init.onward())))
    }

    fn transitions(&mut self, state: &State, free_stop: bool) -> Result<String> {
        let all = state.transitions.iter();
        let kept = all.filter(|one| !free_stop || one.target != "END");
        let line = kept.clone().next().map_or(state.line, |one| one.line);
        let scaling = self.scaling(line, sum(kept.clone().map(|one| &one.value)))?;
        let (name, targets) = (spell_name(state.name), targets(kept));
        Ok(format!("{name} -> {scaling}{targets}"))
    }

    fn declaration(&mut self, state: &State) -> Result<String> {
        let Some(emission) = &state.emission else {
            let message = format!("{} has no `EMISSION`", shown(state.name));
            return Err(Problem::at(state.line, message));
        };
        let emission = self.emission(emission)?;
        let mut line = format!("state {} emits {emission}", spell_name(state.name));
        line.extend(state.label.map(|it| format!(" label {}", spell_name(it))));
        let comment = state.description.map(source::comment);
        line.extend(comment.map(|comment| format!(" {comment}")));
        Ok(line)
    }

    fn emission(&mut self, emission: &Emission) -> Result<String> {
        let (order, size, found) = (emission.order, self.alphabet.size(), emission.rows.len());
        // The second test keeps a huge order from being spelled out over a one-symbol alphabet.
        if (size as f64).powf(order as f64) != found as f64 || order > found {
            let message = format!("order {order} needs {size}^{order} rows, but there are {found}");
            return Err(Problem::at(emission.line, message));
        }
        let rows = (emission.rows.iter()).map(|(line, row)| self.row(*line, row, emission.scale));
        let rows: Vec<String> = rows.collect::<Result<_>>()?;
        if order == 0 {
            return Ok(rows.concat());
        }
        let contexts = (0..found).map(|row| self.alphabet.context(row, order as u32));
        let contexts = contexts.map(|codes| spell_word(&self.alphabet.symbols, &codes));
        Ok(source::table(order, contexts.zip(rows)))
    }

    fn row(&mut self, line: usize, row: &[Value], scale: Scale) -> Result<String> {
        let (size, found, total) = (self.alphabet.size(), row.len(), sum(row.iter()));
        if found != size {
            let message = format!("this row has {found} numbers, but the track has {size} symbols");
            return Err(Problem::at(line, message));
        }
        let scaling = match scale {
            Scale::Counts if total.number > 0.0 => "normalize ",
            _ => self.scaling(line, total)?,
        };
        Ok(scaling.to_owned() + &source::list(row.iter().map(|it| it.number)))
    }
}
