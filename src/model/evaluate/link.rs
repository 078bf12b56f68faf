//! Puts shared emissions in place of their names, and pools durations. This waits until every
//! statement has run, since an `emission` may come after its uses.

use super::Evaluator;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::{limits, rows};
use crate::model::{Duration, Lengths, Part, Table};
use std::collections::{HashMap, HashSet};

/// A part of an emission as it is written.
#[derive(Clone)]
pub struct Draft {
    pub origin: Origin,
    pub except: Vec<Vec<u32>>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Origin {
    /// An index into the model's emissions.
    Own(usize),
    /// An index into the shared emissions.
    Shared(usize),
}

#[derive(Default)]
pub struct Drafts {
    /// Each `emission`: its name and its parts.
    shared: Vec<(String, Option<Vec<Draft>>)>,
    /// Each state's index, parts and duration.
    pub states: Vec<(usize, Vec<Draft>, Option<Duration>)>,
    pub null: Option<(Vec<Draft>, Span)>,
    /// The shared emissions that have been written out.
    used: HashSet<usize>,
    /// How many parts have been written out.
    expanded: usize,
}

impl Drafts {
    pub fn declare_shared(&mut self, name: &str) -> usize {
        self.shared.push((name.to_owned(), None));
        self.shared.len() - 1
    }

    pub fn define_shared(&mut self, index: usize, parts: Vec<Draft>) {
        self.shared[index].1.get_or_insert(parts);
    }

    pub fn shared_names(&self) -> impl Iterator<Item = &str> {
        self.shared.iter().map(|(name, _)| &**name)
    }
}

/// What two states must have in common for their durations to be trained as one.
type Pool = (Vec<usize>, bool, Vec<(u32, u64)>);

impl Evaluator<'_> {
    pub(super) fn link(&mut self) {
        let mut pools: HashMap<Pool, usize> = HashMap::new();
        for (state, drafts, duration) in std::mem::take(&mut self.drafts.states) {
            let parts = self.expand(&drafts, &mut Vec::new());
            self.model.states[state].duration = duration.map(|duration| {
                *pools.entry(pool(&parts, &duration)).or_insert_with(|| {
                    self.model.durations.push(duration);
                    self.model.durations.len() - 1
                })
            });
            self.model.states[state].parts = parts;
        }
        let emitting = self.names.emitting.iter().map(|&state| state as usize);
        self.doubts.emitting = emitting
            .filter(|&state| self.model.states[state].parts.is_empty())
            .collect();
        self.link_null();
        self.find_cycles();
    }

    /// An emission that no state uses may still be defined by itself.
    fn find_cycles(&mut self) {
        self.drafts.expanded = 0;
        for shared in 0..self.drafts.shared.len() {
            let parts = self.drafts.shared[shared].1.clone().unwrap_or_default();
            if parts
                .iter()
                .any(|part| matches!(part.origin, Origin::Shared(_)))
                && !self.drafts.used.contains(&shared)
            {
                self.expand(&parts, &mut vec![shared]);
            }
        }
    }

    fn link_null(&mut self) {
        if let Some((drafts, span)) = self.drafts.null.take() {
            self.drafts.expanded = 0;
            let is_plain = |this: &Self, part: &Part| {
                part.except.is_empty()
                    && matches!(
                        this.model.emissions[part.emission].table,
                        Table::Symbols { .. }
                    )
            };
            match &self.expand(&drafts, &mut Vec::new())[..] {
                [] => {}
                [only] if is_plain(self, only) => self.model.null = Some(only.emission),
                _ => self.report(rows::bad_null(&span)),
            }
        }
    }

    /// `within` lists the shared emissions that are being written out, outermost first.
    fn expand(&mut self, drafts: &[Draft], within: &mut Vec<usize>) -> Vec<Part> {
        let mut parts = Vec::new();
        for draft in drafts {
            let span = &draft.span;
            self.limit(limits::NESTING, within.len(), span);
            if self.doubts.everything {
                break;
            }
            let own = parts.len();
            match draft.origin {
                Origin::Own(emission) => parts.push(Part {
                    emission,
                    except: Vec::new(),
                    span: span.clone(),
                }),
                Origin::Shared(shared) if within.contains(&shared) => {
                    self.doubts.emissions = true;
                    // Emptied, it cannot be met a second time.
                    if self.drafts.shared[shared].1.take().is_some() {
                        self.report(rows::circular_emission(&self.drafts.shared[shared].0, span));
                    }
                }
                Origin::Shared(shared) => {
                    let inner = self.drafts.shared[shared].1.clone().unwrap_or_default();
                    self.drafts.used.insert(shared);
                    within.push(shared);
                    parts.extend(self.expand(&inner, within));
                    within.pop();
                }
            }
            // A name that stands for nothing counts too, so that the work is bounded.
            self.drafts.expanded +=
                usize::from(matches!(draft.origin, Origin::Own(_)) || parts.len() == own);
            self.limit(limits::STATES, self.drafts.expanded, span);
            if let Some(last) = parts[own..].last_mut().filter(|_| !draft.except.is_empty()) {
                last.except.extend(draft.except.iter().cloned());
                last.span = span.clone();
            }
        }
        parts
    }
}

fn pool(parts: &[Part], duration: &Duration) -> Pool {
    let lengths = match &duration.lengths {
        Lengths::Listed(lengths) => lengths
            .iter()
            .map(|&(length, probability)| (length, probability.to_bits()))
            .collect(),
        // No listed length is 0.
        Lengths::Geometric { minimum, mean } => vec![(0, 0), (*minimum, mean.to_bits())],
    };
    (
        parts.iter().map(|part| part.emission).collect(),
        duration.fixed,
        lengths,
    )
}
