//! A model's numbers, what follows from them, and what the compiler made of them.

mod emissions;
mod json;
mod tracks;

use super::canvas::shown;
use super::grid::{Grid, first_of, wrapped};
use crate::analysis::number::{counted, grouped, percent, short};
use crate::analysis::properties::{Properties, Stay};
use crate::model::{Begin, SourceModel, State, Target, Transitions, keyword_of};
use crate::runtime::{InstructionSet, KernelChoice};
use crate::tables::{AlphabetKind, Tables};
use itertools::chain;

/// A summary has at most this many rows in a table, and items in a list.
const MOST_ROWS: usize = 40;
const MOST_ITEMS: usize = 6;
/// A table that is cut short keeps this many rows.
const SAMPLE_ROWS: usize = 12;
/// Transitions are a matrix up to this many states, and then a list.
const MOST_COLUMNS: usize = 10;

/// The headings of a [`Stay`].
const STAY: [&str; 2] = ["expected length", "long-run share"];

/// Everything that is known of a model.
pub struct Overview<'a> {
    model: &'a SourceModel,
    tables: &'a Tables,
    properties: Properties,
    /// `None` for a model that cannot run until it is trained.
    kernel: Option<KernelChoice>,
    /// Whether nothing is left out, however large the model.
    is_whole: bool,
}

impl<'a> Overview<'a> {
    /// The overview of a model that compiles to these tables. Unless it `is_whole`, long lists are cut.
    pub fn new(
        model: &'a SourceModel,
        tables: &'a Tables,
        kernel: Option<KernelChoice>,
        is_whole: bool,
    ) -> Self {
        Self {
            model,
            tables,
            properties: Properties::of(model, tables),
            kernel,
            is_whole,
        }
    }

    /// The overview for a terminal.
    pub fn text(&self) -> String {
        let sections = [
            ("States", self.states()),
            ("Labels", self.labels()),
            ("Transitions", self.transitions()),
            ("Emissions", self.emissions()),
            ("Tracks", self.tracks()),
            ("Tied numbers", self.tied()),
            ("Scores against the null, in bits", self.scores()),
            ("Compiler", self.compiler()),
        ];
        let mut lines = self.heading();
        for (title, body) in sections.into_iter().filter(|(_, body)| !body.is_empty()) {
            lines.extend([String::new(), title.to_owned()]);
            let indented = |line| format!("  {line}").trim_end().to_owned();
            lines.extend(body.iter().map(indented));
        }
        lines.join("\n") + "\n"
    }

    /// The rows that are shown, and a line that counts the others.
    fn sample<'r, T>(&self, rows: &'r [T], noun: &str) -> (&'r [T], Option<String>) {
        if self.is_whole || rows.len() <= MOST_ROWS {
            return (rows, None);
        }
        let more = counted(rows.len() - SAMPLE_ROWS, &format!("more {noun}"));
        let line = format!("… and {more}; --all shows them");
        (&rows[..SAMPLE_ROWS], Some(line))
    }

    fn list(&self, items: impl ExactSizeIterator<Item = String>) -> String {
        let all = items.len();
        first_of(items, if self.is_whole { all } else { MOST_ITEMS })
    }

    fn heading(&self) -> Vec<String> {
        let (model, alphabet) = (self.model, &self.model.alphabet);
        let emitting = self.emitting().len();
        let silent = model.states.len() - emitting;
        let mut size = vec![counted(emitting, "state")];
        size.extend((silent > 0).then(|| counted(silent, "silent state")));
        let transitions = model.states.iter().map(|it| it.transitions.targets.len());
        size.push(counted(transitions.sum(), "transition"));
        let mut symbols = match alphabet.kind {
            AlphabetKind::Dna => "dna".into(),
            AlphabetKind::Rna => "rna".into(),
            AlphabetKind::Protein => "protein".into(),
            AlphabetKind::Custom => self.list(alphabet.symbols.iter().map(|symbol| shown(symbol))),
        };
        if let Some(code) = alphabet.other() {
            symbols += &format!("; any other is read as {}", shown(alphabet.spell(code)));
        }
        let mut lines = vec![format!("{}: {}", shown(&model.name), size.join(", "))];
        lines.extend((!alphabet.is_absent()).then(|| format!("alphabet: {symbols}")));
        let tracks = model.tracks.iter();
        let tracks = tracks.map(|it| format!("{} ({})", shown(&it.name), keyword_of(&it.kind)));
        lines.extend((tracks.len() > 0).then(|| format!("tracks: {}", self.list(tracks))));
        let features = self.tables.features.types.iter().map(|name| shown(name));
        lines.extend((features.len() > 0).then(|| format!("features: {}", self.list(features))));
        let length = self.properties.sequence_length;
        lines.extend(length.map(|length| format!("expected sequence length: {}", short(length))));
        lines
    }

    fn emitting(&self) -> Vec<(&State, Stay)> {
        let states = (self.model.states.iter()).zip(self.properties.states.iter().copied());
        states.filter(|it| !it.0.parts.is_empty()).collect()
    }

    fn states(&self) -> Vec<String> {
        let states = self.emitting();
        let heading = |name, is_used: bool| if is_used { name } else { "" };
        let has_labels = states.iter().any(|(state, _)| state.label != state.name);
        let strands = heading("strands", !self.model.mirrors.is_empty());
        let mut grid = Grid::new(3);
        grid.row(&["state", heading("label", has_labels), strands], STAY);
        let (some, rest) = self.sample(&states, "state");
        for &(state, stay) in some {
            let strands = heading("both", state.mirror.is_some());
            let label = if has_labels { &state.label } else { "" };
            grid.row(&[&shown(&state.name), &shown(label), strands], cells(stay));
        }
        let is_unsettled = states.iter().all(|(_, stay)| stay.share.is_none());
        let unsettled = is_unsettled.then(|| {
            "There are no long-run shares: they depend on which way a path first goes.".into()
        });
        chain!(grid.lines(), rest, unsettled).collect()
    }

    /// The labels say something new only if one has several states.
    fn labels(&self) -> Vec<String> {
        let labels = &self.tables.labels;
        if labels.len() == self.emitting().len() {
            return Vec::new();
        }
        let mut grid = Grid::new(1);
        grid.row(&["label"], STAY);
        let (labels, rest) = self.sample(labels, "label");
        for (index, label) in labels.iter().enumerate() {
            let stay = self.properties.label(self.tables, index);
            grid.row(&[&shown(label)], cells(stay));
        }
        chain!(grid.lines(), rest).collect()
    }

    fn transitions(&self) -> Vec<String> {
        let states = &self.model.states;
        let mut rows = Vec::from_iter(states.iter().map(|it| (&*it.name, &it.transitions)));
        let mut note = None;
        match &self.model.begin {
            Begin::Transitions(row) => rows.insert(0, ("begin", row)),
            Begin::Stationary(_) => {
                note = Some("begin is stationary: a path starts by the long-run shares".into())
            }
        }
        let (some, rest) = self.sample(&rows, "row");
        let grid = match states.len() <= MOST_COLUMNS && rows.iter().all(|it| !it.1.mirrored) {
            true => self.matrix(&rows),
            false => self.lists(some),
        };
        chain!(grid.lines(), rest, note).collect()
    }

    fn target(&self, target: Target) -> String {
        match target {
            Target::State(state) => shown(&self.model.states[state].name),
            Target::End => "end".into(),
        }
    }

    fn matrix(&self, rows: &[(&str, &Transitions)]) -> Grid {
        let states = (0..self.model.states.len()).map(Target::State);
        let targets = states.chain(self.tables.has_end.then_some(Target::End));
        let mut grid = Grid::new(1);
        grid.row(&["from \\ to"], targets.clone().map(|it| self.target(it)));
        for (name, row) in rows {
            let entry = |target| row.targets.iter().find(|entry| entry.0 == target);
            let cell = |target| short(entry(target).map_or(0.0, |entry| entry.1));
            grid.row(&[&shown(name)], targets.clone().map(cell));
        }
        grid
    }

    fn lists(&self, rows: &[(&str, &Transitions)]) -> Grid {
        let mut grid = Grid::new(2);
        for (name, row) in rows {
            let mut targets = row.targets.clone();
            targets.sort_by(|a, b| b.1.total_cmp(&a.1));
            let entry = |(target, p)| format!("{} {}", self.target(target), short(p));
            let list = self.list(targets.into_iter().map(entry));
            let mirror = if row.mirrored { "mirror " } else { "" };
            grid.push([shown(name), format!("→ {mirror}{list}")]);
        }
        grid
    }

    fn compiler(&self) -> Vec<String> {
        let mut grid = Grid::new(1);
        grid.push(["pass", "nodes", "silent", "edges", "emissions"]);
        for pass in &self.tables.passes {
            let sizes = [pass.nodes, pass.silent, pass.edges, pass.emissions];
            grid.row(&[&pass.name], sizes.map(grouped));
        }
        let mut lines = grid.lines();
        if let Some(choice) = &self.kernel {
            let kernel = format!("kernel: {}, on {}", choice.kernel, instructions(choice));
            lines.extend(wrapped(&kernel));
            lines.extend(wrapped(&format!("reason: {}", choice.reason)));
        }
        lines
    }
}

fn instructions(choice: &KernelChoice) -> &'static str {
    match choice.instructions {
        InstructionSet::Avx512 => "AVX-512",
        InstructionSet::Avx2 => "AVX2",
        InstructionSet::Baseline => "baseline instructions",
    }
}

fn cells(stay: Stay) -> [String; 2] {
    [stay.expected_length.map(short), stay.share.map(percent)]
        .map(|cell| cell.unwrap_or("-".into()))
}
