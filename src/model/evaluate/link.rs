//! Puts shared emissions in place of their names, and pools durations. This waits until every
//! statement has run, since an `emission` may come after its uses.

use super::drafts::{Draft, Given, Origin};
use super::evaluator::Evaluator;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::limits::{self, cost};
use crate::diagnostic::catalogue::{rows, tracks};
use crate::model::source::{Duration, Lengths, Part, Table};
use crate::model::tracks::Assignment;
use crate::syntax::tree::{Emits, Form};
use foldhash::HashSet;
use indexmap::IndexMap;
use itertools::Itertools;

/// A part with its shared emissions written out. It may still lack its symbols, or some tracks.
#[derive(Default)]
struct Piece {
    emission: Option<usize>,
    except: Vec<Vec<u32>>,
    assignments: Vec<Assignment>,
    /// An error may be why it lacks something.
    is_doubtful: bool,
    span: Span,
}

/// What two states must have in common for their durations to be trained as one.
type Pool = (Vec<(usize, Vec<u32>)>, bool, Vec<(u32, u64)>);

impl Evaluator<'_> {
    pub(super) fn link(&mut self) {
        let mut pools = IndexMap::new();
        for (state, drafts, duration, emits) in std::mem::take(&mut self.drafts.states) {
            let name = self.model.states[state].name.clone();
            let parts = self.linked_parts(&drafts, &name, emits);
            self.model.states[state].duration = duration.map(|duration| {
                let pool = pools.entry(pool(&parts, &duration));
                let index = pool.index();
                pool.or_insert(duration);
                index
            });
            self.model.states[state].parts = parts;
        }
        let emitting = self.names.emitting.iter().map(|&state| state as usize);
        self.doubts.emitting = emitting
            .filter(|&state| self.model.states[state].parts.is_empty())
            .collect();
        self.model.durations = pools.into_values().collect();
        self.link_null();
        self.model.assignments = self.drafts.assignments.drain(..).collect();
        self.find_cycles();
    }

    /// Finds the cycles among the emissions that no state uses.
    fn find_cycles(&mut self) {
        self.drafts.expanded = 0;
        for index in 0..self.names.emissions.len() {
            let shared = &self.names.emissions[index];
            let parts = shared.parts.clone().unwrap_or_default();
            let is_own = |it: &Draft| matches!(it.origin, Origin::Own(_)) && it.with.is_none();
            if !parts.iter().all(is_own) && !shared.is_expanded {
                self.expand(&parts, &mut vec![index]);
            }
        }
    }

    fn link_null(&mut self) {
        let Some((drafts, emits)) = self.drafts.null.take() else {
            return;
        };
        self.drafts.expanded = 0;
        let parts = self.linked_parts(&drafts, "null", Some(emits));
        let is_plain = |part: &Part| {
            let table = &self.model.emissions[part.emission].table;
            part.except.is_empty() && matches!(table, Table::Symbols { .. })
        };
        let is_bare = |&index: &u32| {
            let distribution = self.drafts.assignments[index as usize].distribution;
            self.model.distributions[distribution].is_bare()
        };
        match &parts[..] {
            [] => {}
            [only] if only.assignments.iter().any(is_bare) => {
                self.report(tracks::bare_null(&emits.span))
            }
            [only] if is_plain(only) => {
                self.model.null = Some(only.emission);
                self.model.null_assignments.clone_from(&only.assignments);
            }
            _ => self.report(rows::bad_null(&emits.span)),
        }
    }

    /// The parts of a state or of the null model that have their symbols and all their tracks.
    fn linked_parts(&mut self, drafts: &[Draft], owner: &str, emits: Option<&Emits>) -> Vec<Part> {
        let pieces = self.expand(drafts, &mut Vec::new()).into_iter();
        (pieces.filter_map(|piece| self.part(piece, owner, emits))).collect()
    }

    fn part(&mut self, mut piece: Piece, owner: &str, emits: Option<&Emits>) -> Option<Part> {
        let span = emits.map_or(&piece.span, |emits| &emits.span);
        if self.model.alphabet.is_absent() && self.drafts.filler.is_none() {
            self.drafts.filler = Some(self.add_certain_emission(0, &(0..0)));
        }
        self.doubts.emissions |= piece.is_doubtful;
        let Some(emission) = piece.emission.or(self.drafts.filler) else {
            self.doubts.emissions = true;
            if !piece.is_doubtful {
                self.report(tracks::no_symbols(owner, &piece.span));
            }
            return None;
        };
        let mut lacks = vec![!piece.is_doubtful && !self.doubts.tracks; self.model.tracks.len()];
        let covered = piece.assignments.iter().flat_map(|it| &it.tracks);
        covered.for_each(|&track| lacks[track as usize] = false);
        let missing = lacks.iter().positions(|&lacks| lacks);
        let missing: Vec<_> = (missing.map(|track| &self.model.tracks[track]))
            .map(|track| (track, self.model.spelling.name(&track.name)))
            .collect();
        if !missing.is_empty() {
            let place = emits.filter(|_| owner != "null").and_then(place_for_tracks);
            self.report(tracks::forgotten(owner, span, &missing, place));
            self.doubts.emissions = true;
        }
        (piece.assignments).sort_by_key(|it| it.tracks.iter().min().copied());
        let number = |assignment| self.drafts.assignments.insert_full(assignment).0 as u32;
        Some(Part {
            emission,
            assignments: piece.assignments.into_iter().map(number).collect(),
            except: piece.except,
            span: piece.span,
        })
    }

    /// `within` lists the shared emissions that are being written out, outermost first.
    fn expand(&mut self, drafts: &[Draft], within: &mut Vec<usize>) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut after_last_with = 0;
        for draft in drafts {
            let span = &draft.span;
            let own = pieces.len();
            self.count_words(&draft.except, span);
            pieces.extend(self.expand_origin(&draft.origin, span, within));
            // A name that stands for nothing counts too, so that the work is bounded.
            self.drafts.expanded +=
                usize::from(!matches!(draft.origin, Origin::Shared(_)) || pieces.len() == own);
            self.limit(limits::STATES, self.drafts.expanded, span);
            let pairs = self.drafts.expanded.saturating_mul(self.model.tracks.len());
            self.limit(limits::STATE_TRACKS, pairs, span);
            self.spend(self.model.tracks.len(), cost::ITEM / 8, span);
            if let ([.., last], [_, ..]) = (&mut pieces[own..], &draft.except[..]) {
                last.except.extend(draft.except.iter().cloned());
                last.span = span.clone();
            }
            if let Some(with) = &draft.with {
                self.add_tracks(&mut pieces[after_last_with..], with, within);
                after_last_with = pieces.len();
            }
        }
        pieces
    }

    fn expand_origin(
        &mut self,
        origin: &Origin,
        span: &Span,
        within: &mut Vec<usize>,
    ) -> Vec<Piece> {
        self.limit(limits::NESTING, within.len(), span);
        let mut piece = Piece {
            span: span.clone(),
            ..Piece::default()
        };
        match *origin {
            _ if self.doubts.everything => return Vec::new(),
            Origin::Failed => piece.is_doubtful = true,
            Origin::Own(emission) => piece.emission = Some(emission),
            Origin::Tracks(ref given) => {
                for given in given {
                    let assignment = self.assignment(given, within);
                    piece.is_doubtful |= assignment.is_none();
                    piece.assignments.extend(assignment);
                }
            }
            Origin::Shared(shared) if within.contains(&shared) => {
                self.doubts.emissions = true;
                // Its parts are removed, so that the cycle is reported only once.
                if let Some((name, it)) = self.names.emissions.get_index_mut(shared)
                    && it.parts.take().is_some()
                {
                    let error = rows::circular_emission(name, span);
                    self.report(error);
                }
                return Vec::new();
            }
            Origin::Shared(shared) => {
                let statement = &mut self.names.emissions[shared];
                statement.is_expanded = true;
                let inner = statement.parts.clone().unwrap_or_default();
                within.push(shared);
                let pieces = self.expand(&inner, within);
                within.pop();
                return pieces;
            }
        }
        vec![piece]
    }

    /// Expands what stands after `~` or `with`. It must be one part, without symbols.
    fn tracks_alone(
        &mut self,
        origin: &Origin,
        span: &Span,
        within: &mut Vec<usize>,
    ) -> Option<Vec<Assignment>> {
        let counted = self.drafts.expanded;
        let mut pieces = self.expand_origin(origin, span, within);
        if pieces.iter().any(|piece| piece.is_doubtful) {
            return None;
        }
        let last = pieces.pop()?;
        if last.emission.is_some() || !pieces.is_empty() {
            return self.fail(tracks::not_for_tracks(self.text(span), span));
        }
        self.drafts.expanded = counted;
        Some(last.assignments)
    }

    fn assignment(&mut self, given: &Given, within: &mut Vec<usize>) -> Option<Assignment> {
        let tracks = given.tracks.clone();
        let distribution = match given.origin {
            Origin::Own(distribution) => distribution,
            _ => self.shared_distribution(given, within)?,
        };
        Some(Assignment {
            tracks,
            distribution,
        })
    }

    /// The distribution of the `emission` that stands after a `~`.
    fn shared_distribution(&mut self, given: &Given, within: &mut Vec<usize>) -> Option<usize> {
        let (name, span) = (self.text(&given.span), &given.span);
        let [shared] = &self.tracks_alone(&given.origin, span, within)?[..] else {
            return self.fail(tracks::not_for_tracks(name, span));
        };
        let track = |&index: &u32| &self.model.tracks[index as usize];
        let [first, here] =
            [&shared.tracks, &given.tracks].map(|it| it.iter().map(track).collect_vec());
        if !(first.iter().map(|it| &it.kind)).eq(here.iter().map(|it| &it.kind)) {
            return self.fail(tracks::shared_by_two_kinds(name, span, &first, &here));
        }
        Some(shared.distribution)
    }

    /// Gives what follows `with` to each piece that does not have those tracks yet.
    fn add_tracks(&mut self, pieces: &mut [Piece], with: &Draft, within: &mut Vec<usize>) {
        let Some(assignments) = self.tracks_alone(&with.origin, &with.span, within) else {
            return pieces.iter_mut().for_each(|piece| piece.is_doubtful = true);
        };
        let mut is_used = vec![pieces.is_empty(); assignments.len()];
        for piece in pieces {
            let had = piece.assignments.iter().flat_map(|it| &it.tracks);
            let had: HashSet<u32> = had.copied().collect();
            for (assignment, is_used) in assignments.iter().zip(&mut is_used) {
                if !assignment.tracks.iter().any(|track| had.contains(track)) {
                    piece.assignments.push(assignment.clone());
                    *is_used = true;
                }
            }
        }
        if let Some(unused) = is_used.iter().position(|is_used| !is_used) {
            let track = &self.model.tracks[assignments[unused].tracks[0] as usize];
            self.report(tracks::given_twice(&track.name, &with.span));
        }
    }
}

/// Where more tracks can be written, and whether that is inside braces that have some.
fn place_for_tracks(emits: &Emits) -> Option<(usize, bool)> {
    let last = emits.parts.last()?;
    match (&last.distributions().last()?.form, &last.with) {
        (Form::Tracks(assignments), _) => Some((assignments.last()?.span.end, true)),
        (_, None) => Some((last.span.end, false)),
        (_, Some(_)) => None,
    }
}

fn pool(parts: &[Part], duration: &Duration) -> Pool {
    let lengths = match &duration.lengths {
        Lengths::Listed(lengths) => lengths.iter().map(|&(it, p)| (it, p.to_bits())).collect(),
        // No listed length is 0.
        Lengths::Geometric { minimum, mean } => vec![(0, 0), (*minimum, mean.to_bits())],
    };
    let emitted = parts.iter().map(|it| (it.emission, it.assignments.clone()));
    (emitted.collect(), duration.fixed, lengths)
}
