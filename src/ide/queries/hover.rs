//! What the numbers come to: under the pointer, and as hints in the text.

use super::analysis::{Analysis, Mention};
use super::keywords;
use crate::analysis::number::{percent, short};
use crate::analysis::properties::Stay;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::number;
use crate::driver::Compiled;
use crate::model::names::Kind;
use crate::model::{NumberValue, RowValue, SourceModel, State};
use crate::syntax::tree::StatementKind;
use crate::syntax::walk::{Node, Place, walk};
use crate::syntax::{Token, TokenKind};
use itertools::Itertools;

/// Of a state's targets, or of the states that a loop declares, no more are listed.
const MOST_LISTED: usize = 12;
/// A declaration is shown up to this many characters.
const LONGEST_DECLARATION: usize = 100;
const FIRST_TURN: &str = "These are the numbers of the loop's first turn.";
const TIED: &str = "Training learns this as one parameter, wherever it is used.";
const HAS_ERRORS: &str = "Lengths and shares are shown once the model has no errors.";

#[derive(Default)]
pub struct Hover {
    pub span: Span,
    /// Lines in the model's language. The user's own text goes only here, where it is not markup.
    pub code: Vec<String>,
    /// Sentences in Markdown.
    pub facts: Vec<String>,
}

pub fn hover(analysis: &Analysis, offset: usize) -> Option<Hover> {
    let atom = analysis.atom_at(offset);
    let mention = analysis.mention_at(offset);
    let is_name = mention.is_some();
    let mut hover = Hover::default();
    match mention.filter(|it| !matches!(it.definition.kind, Kind::Symbol | Kind::Member)) {
        Some(mention) => hover.name(analysis, &mention),
        None => {
            hover.numbers(analysis, offset);
            let word = atom.filter(|atom| atom.kind == TokenKind::Word);
            // A symbol may be called `normal`, and a parameter `mean`.
            let word = word.filter(|word| !is_name && !is_parameter(analysis, word));
            let meaning = word.and_then(|word| keywords::meaning(word.text(&analysis.text)));
            hover.facts.extend(meaning);
        }
    }
    hover.span = atom.map_or(offset..offset, |atom| atom.span.clone());
    (!hover.code.is_empty() || !hover.facts.is_empty()).then_some(hover)
}

fn is_parameter(analysis: &Analysis, word: &Token) -> bool {
    let mut is_it = false;
    if let Some(statement) = analysis.statement_at(word.span.start) {
        walk(statement, &mut |node| {
            is_it |= matches!(node, Node::Name(name, Place::Parameter) if name.span == word.span);
        });
    }
    is_it
}

/// The value of each `rest`, variable and formula that starts in a span, and where to show it.
/// One that changes from turn to turn of a loop has none.
pub fn hints(analysis: &Analysis, span: Span) -> Vec<(usize, String)> {
    let hint = |(_, value): (_, &NumberValue)| {
        let shown = (!value.varies && value.value.is_finite()).then(|| short(value.value))?;
        let before = analysis.text[..value.span.start].trim_end();
        let key = before.strip_suffix(':').map(str::trim_end);
        let key = key.and_then(|key| analysis.atom_at(key.len()));
        let is_shared = key.is_some_and(|key| key.text(&analysis.text) == "_");
        let each = if is_shared { " each" } else { "" };
        (shown != analysis.text[value.span.clone()])
            .then(|| (value.span.end, format!("= {shown}{each}")))
    };
    let numbers = analysis.build.values.numbers.range(span);
    numbers.filter_map(hint).collect()
}

impl Hover {
    /// The formula and the innermost row at an offset.
    fn numbers(&mut self, analysis: &Analysis, offset: usize) {
        let Some(statement) = analysis.statement_at(offset) else {
            return;
        };
        let (values, begun) = (&analysis.build.values, statement.span.start..=offset);
        let mut numbers = values.numbers.range(begun.clone()).map(|(_, value)| value);
        if let Some(value) = numbers.rfind(|value| offset <= value.span.end) {
            self.formula(&analysis.text[value.span.clone()], value);
        }
        let mut rows = values.rows.range(begun).map(|(_, row)| row);
        if let Some(row) = rows.rfind(|row| offset < row.span.end) {
            self.row(row);
            self.facts
                .extend(analysis.loop_at(offset).map(|_| FIRST_TURN.into()));
        }
    }

    fn formula(&mut self, written: &str, value: &NumberValue) {
        let written = written.split_whitespace().join(" ");
        let mut line = format!("{written} = {}", number(value.value));
        line.extend(value.varies.then_some("  # in the first turn"));
        self.code.push(line);
    }

    fn row(&mut self, row: &RowValue) {
        let keys = row.entries.iter().map(|(key, _)| key.chars().count());
        let width = keys.max().unwrap_or(0) + 1;
        if !self.code.is_empty() {
            self.code.push(String::new());
        }
        for (key, probability) in &row.entries {
            let (key, probability) = (format!("{key}:"), number(*probability));
            self.code.push(format!("{key:width$} {probability}"));
        }
        self.more(row.more);
    }

    fn more(&mut self, count: usize) {
        self.code
            .extend((count > 0).then(|| format!("# and {count} more")));
    }

    fn name(&mut self, analysis: &Analysis, mention: &Mention) {
        let declarations = analysis.declarations(mention);
        match mention.definition.kind {
            Kind::State => self.states(analysis, mention, &declarations),
            Kind::Label => _ = self.label(analysis, mention),
            kind => {
                self.declaration(analysis, declarations[0]);
                if kind == Kind::Tied {
                    self.facts.push(TIED.into());
                }
                let statement = analysis.statement_at(declarations[0].start);
                if let Some(StatementKind::Let { value, .. }) = statement.map(|found| &found.kind)
                    && let Some(value) = analysis.build.values.numbers.get(&value.span().start)
                {
                    self.formula(&analysis.text[mention.span.clone()], value);
                }
            }
        }
    }

    /// The first line of the statement that declares a name, under the comments just above it.
    fn declaration(&mut self, analysis: &Analysis, name: &Span) {
        let statement = analysis.statement_at(name.start);
        let (above, below) =
            (analysis.text).split_at(statement.map_or(name.start, |it| it.span.start));
        let lines_above = above.rsplit('\n').skip(1).map(str::trim);
        let comments = lines_above.take_while(|line| line.starts_with('#'));
        let comments: Vec<String> = comments.map(String::from).collect();
        self.code.extend(comments.into_iter().rev());
        let line = below.split(['\r', '\n']).next().unwrap_or_default();
        let mut shown: String = line.chars().take(LONGEST_DECLARATION).collect();
        if shown.len() < line.len() || line.ends_with(['{', '[']) {
            shown.push_str(" …");
        }
        self.code.push(shown);
    }

    /// One state, or all that a name such as `M[i]` may stand for.
    fn states(&mut self, analysis: &Analysis, mention: &Mention, declarations: &[&Span]) {
        let Some((compiled, properties)) = analysis.properties() else {
            self.declaration(analysis, declarations[0]);
            return self.facts.push(HAS_ERRORS.into());
        };
        let model = &compiled.model;
        let name = analysis.spelled(&mention.definition.name, mention.span);
        let all = model.states.iter().zip(&properties.states);
        if let Some((state, stay)) = all.clone().find(|(state, _)| state.name == name) {
            self.declaration(analysis, &state.span);
            self.code.push(transitions(model, state));
            return self.stay(stay, model);
        }
        self.declaration(analysis, declarations[0]);
        let mut family = all.filter_map(|(state, stay)| {
            (declarations.binary_search_by_key(&state.span.start, |span| span.start)).ok()?;
            Some((&state.name, stay.expected_length?, stay.share))
        });
        for (name, length, share) in family.by_ref().take(MOST_LISTED) {
            let name = model.spelling.name(name);
            let mut line = format!("# {name}: expected length {}", short(length));
            line.extend(share.map(|share| format!(", long-run share {}", percent(share))));
            self.code.push(line);
        }
        self.more(family.count());
    }

    fn label(&mut self, analysis: &Analysis, mention: &Mention) -> Option<()> {
        let name = analysis.spelled(&mention.definition.name, mention.span);
        let (Compiled { model, tables }, properties) = analysis.properties()?;
        let label = tables.labels.iter().position(|label| *label == name)?;
        let spell = |name| model.spelling.name(name);
        self.code.push(format!("label {}", spell(&name)));
        let mut states = model.states.iter().filter(|state| state.label == name);
        let mut listed = states.by_ref().take(MOST_LISTED).map(|it| spell(&it.name));
        self.code.push(format!("# {}", listed.join(", ")));
        self.more(states.count());
        self.stay(&properties.label(tables, label), model);
        Some(())
    }

    fn stay(&mut self, stay: &Stay, model: &SourceModel) {
        let unit = match model.alphabet.is_absent() {
            true => "position",
            false => "symbol",
        };
        let length = stay.expected_length.map(|length| match length {
            f64::INFINITY => "Expected length: unlimited, since it is never left.".into(),
            1.0 => format!("Expected length: 1 {unit}."),
            _ => format!("Expected length: {} {unit}s.", short(length)),
        });
        let share =
            (stay.share).map(|share| format!("Long-run share: {} of the {unit}s.", percent(share)));
        self.facts.extend(length.into_iter().chain(share));
    }
}

/// A state's transitions as a statement.
fn transitions(model: &SourceModel, state: &State) -> String {
    let row = &state.transitions;
    let first = row.targets.iter().take(MOST_LISTED);
    let mut listed = first.map(|&(to, p)| format!("{}: {}", model.spell_target(to), number(p)));
    let mut listed = listed.join(", ");
    listed.extend((row.targets.len() > MOST_LISTED).then_some(", …"));
    let mirror = if row.mirrored { "mirror " } else { "" };
    let name = model.spelling.name(&state.name);
    format!("{name} -> {mirror}{{{listed}}}")
}
