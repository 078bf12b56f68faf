//! A state or a label for each position of some records.

use super::features::{AnnotatedRecord, Feature};
use crate::diagnostic::nearest;
use crate::tables::{Codes, CodesRef, Strand, Tables, each_width};
use foldhash::HashMap;
use std::sync::Arc;

/// What a written path has in an assembly gap. It means "no label", unless it is a name.
pub const GAP: &str = ".";

/// A state or a label for each position of some records. Any position may be unlabelled.
///
/// It takes a byte a position, or more past 255 names. A path goes with the sequence of its name,
/// and paths of one name go with such sequences in order.
///
/// ```
/// use hmmc::annotation::{Annotation, Paths};
///
/// let mut paths = Paths::new(["fair", "loaded"]);
/// paths.push("rolls", [0, 0, Paths::UNLABELLED, 1]);
/// assert_eq!(Annotation::from(paths).names(), ["fair", "loaded"]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Paths {
    /// An empty name means "no label". The first is always empty.
    names: Vec<String>,
    /// The steps of all the records, as indexes into `names`.
    steps: Codes,
    /// The names of all the records, run together.
    titles: String,
    /// Where each record starts in `titles` and in `steps`.
    starts: Vec<[usize; 2]>,
}

impl Default for Paths {
    fn default() -> Self {
        Self::new([""; 0])
    }
}

impl Paths {
    pub const UNLABELLED: u32 = u32::MAX;

    /// No paths yet, and the names that their steps will index.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names = names.into_iter().map(Into::into);
        let names: Vec<String> = std::iter::once(String::new()).chain(names).collect();
        Self {
            steps: Codes::zeros(names.len(), 0),
            names,
            titles: String::new(),
            starts: Vec::new(),
        }
    }

    /// Adds the path of a record. A step that is no index of a name is unlabelled.
    pub fn push(&mut self, record: &str, steps: impl IntoIterator<Item = u32>) {
        self.starts.push([self.titles.len(), self.steps.len()]);
        self.titles.push_str(record);
        let count = self.names.len() as u32 - 1;
        let stored = |step| if step < count { step + 1 } else { 0 };
        self.steps.extend(steps.into_iter().map(stored));
    }

    /// The number of records.
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    fn bounds(&self, record: usize, column: usize) -> std::ops::Range<usize> {
        let all = [self.titles.len(), self.steps.len()];
        self.starts[record][column]..self.starts.get(record + 1).unwrap_or(&all)[column]
    }

    pub(super) fn title(&self, record: usize) -> &str {
        &self.titles[self.bounds(record, 0)]
    }

    /// Indexes into [`names`](Self::names).
    pub(super) fn steps(&self, record: usize) -> CodesRef<'_> {
        self.steps.view().slice(self.bounds(record, 1))
    }

    pub(super) fn names(&self) -> &[String] {
        &self.names
    }

    /// The names that some position has, each with its index.
    pub(super) fn used_names(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut is_used = vec![false; self.names.len()];
        each_width!(Codes, &self.steps, steps => for &step in steps {
            is_used[step as usize] = true;
        });
        let names = self.names.iter().map(String::as_str).enumerate();
        names.filter(move |&(index, name)| is_used[index] && !name.is_empty())
    }

    /// Changes each name. An empty one leaves its positions unlabelled.
    pub(crate) fn rename(&mut self, new: impl Fn(&str) -> String) {
        for name in self.names.iter_mut().filter(|name| !name.is_empty()) {
            *name = new(name);
        }
    }

    /// A record for each path, listed for its whole length. The second path of `x` is `x (2)`.
    pub(super) fn to_records(&self) -> impl Iterator<Item = AnnotatedRecord> {
        let names: Vec<Arc<str>> = self.names.iter().map(|name| (**name).into()).collect();
        let mut seen = HashMap::default();
        (0..self.len()).map(move |record| {
            let (title, steps) = (self.title(record), self.steps(record));
            let mut features: Vec<Feature> = Vec::new();
            for (position, step) in steps.iter().enumerate() {
                let name = &names[step as usize];
                match features.last_mut() {
                    _ if name.is_empty() => {}
                    Some(last) if last.spans[0].end == position && last.name == *name => {
                        last.spans[0].end += 1
                    }
                    _ => features.push(Feature::new(
                        name.clone(),
                        Strand::None,
                        position..position + 1,
                    )),
                }
            }
            features.shrink_to_fit();
            AnnotatedRecord {
                name: match *seen.entry(title).and_modify(|n| *n += 1).or_insert(1) {
                    1 => title.to_owned(),
                    number => format!("{title} ({number})"),
                },
                features,
                listed: std::iter::once(0..steps.len()).collect(),
                circle: None,
            }
        })
    }
}

/// Makes [`Paths`] from names: one at a time, as a table's column has them, or from text.
#[derive(Default)]
pub struct PathsBuilder {
    paths: Paths,
    index: HashMap<String, u32>,
    /// The number of names that come from a model, counting the empty one.
    known: usize,
    /// The known names that have a space in them, longest first.
    with_spaces: Vec<String>,
    /// Whether a word that is no name is a run of names of one character.
    has_letters: bool,
}

impl PathsBuilder {
    /// For text that uses the states and labels of a model.
    pub fn for_model(tables: &Tables) -> Self {
        let mut builder = Self::default();
        let states = || tables.states.iter().map(|state| &*state.name);
        for name in states().chain(tables.labels.iter().map(String::as_str)) {
            builder.intern(name);
        }
        builder.known = builder.paths.names.len();
        builder.has_letters = states().all(|name| name.chars().count() == 1);
        let names = builder.paths.names.iter();
        let with_spaces = names.filter(|name| name.contains(' ') && !name.starts_with(' '));
        builder.with_spaces = with_spaces.cloned().collect();
        (builder.with_spaces).sort_by_key(|name| std::cmp::Reverse(name.len()));
        builder
    }

    /// For text in which each character is a name.
    pub fn for_letters() -> Self {
        Self {
            has_letters: true,
            ..Self::default()
        }
    }

    /// Starts the path of a record.
    pub fn start(&mut self, record: &str) {
        self.paths.push(record, []);
    }

    /// Adds one position to the latest path. An empty name leaves it unlabelled.
    pub fn push(&mut self, name: &str) {
        let step = self.intern(name);
        self.paths.steps.extend([step]);
    }

    /// Adds names with spaces or commas between them. Names of one character need no spaces.
    pub fn push_text(&mut self, text: &str) {
        let mut rest = text;
        while let Some(word) = rest.split_whitespace().next() {
            rest = rest.trim_start();
            let is_next = |name: &&String| {
                let after = rest.strip_prefix(name.as_str());
                after.is_some_and(|after| after.chars().next().is_none_or(char::is_whitespace))
            };
            let length = self
                .with_spaces
                .iter()
                .find(is_next)
                .map_or(word.len(), String::len);
            let word;
            (word, rest) = rest.split_at(length);
            match self.index.get(word) {
                Some(&step) => self.paths.steps.extend([step]),
                None if self.is_list(word) => listed(word).for_each(|it| self.push(it)),
                None if self.is_run_together(word) => letters(word).for_each(|it| self.push(it)),
                None => self.push(word),
            }
        }
    }

    /// Whether the model has a state or a label of this name.
    pub fn knows(&self, name: &str) -> bool {
        (self.index.get(name)).is_some_and(|&step| (step as usize) < self.known)
    }

    pub fn finish(self) -> Paths {
        self.paths
    }

    fn is_list(&self, word: &str) -> bool {
        word.contains(',') && self.known > 0 && listed(word).all(|it| self.knows(it))
    }

    fn is_run_together(&self, word: &str) -> bool {
        let known = self.paths.names[..self.known].iter().map(String::as_str);
        (self.has_letters && nearest(word, known).is_none())
            || (self.known > 0 && letters(word).all(|it| it == GAP || self.knows(it)))
    }

    fn intern(&mut self, name: &str) -> u32 {
        if let Some(&step) = self.index.get(name) {
            return step;
        }
        let Paths { names, steps, .. } = &mut self.paths;
        let step = if name.is_empty() {
            0
        } else {
            names.len() as u32
        };
        names.extend((step > 0).then(|| name.to_owned()));
        // The steps need a wider type from these numbers of names on.
        if matches!(step, 0x100 | 0x1_0000) {
            *steps = Codes::collect(names.len(), steps.view().iter());
        }
        self.index.insert(name.to_owned(), step);
        step
    }
}

fn letters(word: &str) -> impl Iterator<Item = &str> {
    word.split_inclusive(|_| true)
}

fn listed(word: &str) -> impl Iterator<Item = &str> {
    word.split_terminator(',')
}
