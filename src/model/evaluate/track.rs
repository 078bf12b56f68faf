//! Tracks, and the distributions that states give them.

use super::declared::Names;
use super::drafts::{Given, Origin, Owner};
use super::evaluator::Evaluator;
use super::family::Mixture;
use super::keys::Keys;
use super::row::Row;
use super::sum::Subject;
use crate::diagnostic::catalogue::limits::cost;
use crate::diagnostic::catalogue::names::Wanted;
use crate::diagnostic::catalogue::tied::Untrained;
use crate::diagnostic::catalogue::{limits, tracks as wording};
use crate::diagnostic::{Edit, Span};
use crate::families::{Family, Support};
use crate::model;
use crate::syntax::tree::{
    self, Assignment, Distribution, Form, Key, Reference, Set, StatementKind, all_statements,
};
use crate::syntax::walk::{Node, walk};
use crate::tables::{Track, TrackKind};
use foldhash::HashMap;
use std::sync::Arc;

/// Whether a distribution names tracks, or a family with its parameters.
pub fn has_family(distribution: &Distribution) -> bool {
    match &distribution.form {
        Form::Family(..) | Form::Tracks(_) => true,
        Form::Map(entries) => (entries.iter())
            .any(|entry| matches!(&entry.key, Key::Group(group) if has_family(group))),
        _ => false,
    }
}

impl<'a> Evaluator<'a> {
    /// Whether a model has tracks, or lacks only the statement that declares them.
    pub(super) fn means_to_have_tracks(&self) -> bool {
        let mut has_tracks = self.names.is_broken("track");
        for statement in all_statements(&self.file.statements) {
            match statement.kind {
                StatementKind::Track { .. } => return true,
                StatementKind::State(_) | StatementKind::Emission { .. } => {
                    walk(statement, &mut |node| {
                        has_tracks |= matches!(node, Node::Distribution(it) if has_family(it));
                    })
                }
                _ => {}
            }
        }
        has_tracks
    }

    pub(super) fn declare_tracks(&mut self, references: &'a [Reference], kind: &tree::Alphabet) {
        let kind = self.track_kind(kind);
        for reference in references {
            let span = &reference.span;
            let Some((name, kind)) = self.declared_name(reference, false).zip(kind.clone()) else {
                self.doubts.tracks = true;
                continue;
            };
            let is_same = |track: &Track| track.name.to_lowercase() == name.to_lowercase();
            if let Some(first) = self.model.tracks.iter().position(is_same) {
                let first = &self.tracks.spans[first];
                self.report(wording::declared_twice(&name, span, first));
                self.doubts.tracks = true;
                continue;
            }
            let index = self.model.tracks.len() as u32;
            if let TrackKind::Symbols(alphabet) = &kind {
                self.spend(alphabet.size(), cost::ITEM / 4, span);
                let codes = alphabet.symbols.iter().cloned().zip(0..).collect();
                self.tracks.codes.insert(index, codes);
            }
            self.names.tracks.insert(name.clone(), index);
            self.model.tracks.push(Track { name, kind });
            self.tracks.spans.push(span.clone());
            self.limit(limits::TRACKS, self.model.tracks.len(), span);
        }
    }

    fn track_kind(&mut self, written: &tree::Alphabet) -> Option<TrackKind> {
        if let Set::Named(kind) = &written.symbols
            && !kind.indexes.is_empty()
            && ["real", "count", "flag"].contains(&&*kind.name.text)
        {
            return self.fail(wording::vector_as_kind(&kind.span));
        }
        let kind = match self.built_in_name(&written.symbols).map(|name| &*name.text) {
            Some("real") => TrackKind::Real,
            Some("count") => TrackKind::Count,
            Some("flag") => TrackKind::Flag,
            _ => return Some(TrackKind::Symbols(self.declared_alphabet(written, true)?)),
        };
        match written.unknown.as_ref().or(written.other.as_ref()) {
            Some(token) => self.fail(wording::unknown_on_numbers(&token.span)),
            None => Some(kind),
        }
    }

    /// Notes which tracks each shared emission is for, before any is evaluated.
    pub(super) fn note_shared_tracks(&mut self, part: &tree::Part) {
        if self.model.tracks.is_empty() || self.names.emissions.is_empty() {
            return;
        }
        for (position, distribution) in part.distributions().enumerate() {
            if let Some(index) = self.shared_index(distribution) {
                let shared = &mut self.names.emissions[index];
                shared.is_used_whole = true;
                // After `with`, it stands for the model's only track.
                if position > 0 && self.model.tracks.len() == 1 {
                    shared.tracks.get_or_insert(vec![0]);
                }
            }
            let Form::Tracks(assignments) = &distribution.form else {
                continue;
            };
            for (tracks, assignment) in self.assigned(assignments).unwrap_or_default() {
                if let Some(shared) = self.shared_index(&assignment.distribution) {
                    self.names.emissions[shared].tracks.get_or_insert(tracks);
                }
            }
        }
    }

    /// The tracks that an `emission` statement is evaluated for, if it stands after `~`.
    pub(super) fn shared_tracks(&self, owner: Owner) -> Option<&Vec<u32>> {
        self.names.emissions[owner.shared?].tracks.as_ref()
    }

    /// Each assignment with its tracks. `_ ~ D` comes last, once for each track that it covers.
    pub(super) fn assigned<'t>(
        &mut self,
        assignments: &'t [Assignment],
    ) -> Option<Vec<(Vec<u32>, &'t Assignment)>> {
        if self.doubts.tracks {
            return None;
        }
        let table = |names: &Names, name: &str| names.tracks.get(name).copied();
        let mut places: HashMap<Option<u32>, &Span> = HashMap::default();
        let (mut assigned, mut others, mut is_sound) = (Vec::new(), None, true);
        for assignment in assignments {
            let mut tracks = Vec::new();
            for reference in &assignment.tracks {
                let track = match assignment.is_for_others() {
                    true => Some(None),
                    false => self.find(reference, Wanted::Track, table).map(Some),
                };
                let first = track.and_then(|track| places.insert(track, &reference.span));
                if let Some(first) = first {
                    self.report_repeat(&reference.span, first);
                }
                is_sound &= track.is_some() && first.is_none();
                tracks.extend(track.flatten());
            }
            match assignment.is_for_others() {
                true => others = Some(assignment),
                false => assigned.push((tracks, assignment)),
            }
        }
        if let Some(others) = others {
            let all = 0..self.model.tracks.len() as u32;
            let left = Vec::from_iter(all.filter(|&it| !places.contains_key(&Some(it))));
            let group = match is_joint(&others.distribution) {
                true => left.len().max(1),
                false => 1,
            };
            assigned.extend(left.chunks(group).map(|tracks| (tracks.to_vec(), others)));
        }
        is_sound.then_some(assigned)
    }

    /// Whether a lone name is a family and no symbol, in a model with tracks.
    pub(super) fn is_bare_family(&self, distribution: &Distribution) -> bool {
        matches!(&distribution.form, Form::One(key) if !self.model.tracks.is_empty()
            && Family::named(&key.name.text).is_some()
            && self.kind_of(&key.name.text).is_none())
    }

    /// What an emission, or the distribution after `with`, gives the tracks.
    pub(super) fn track_origin(&mut self, written: &Distribution, owner: Owner) -> Option<Origin> {
        if self.doubts.tracks {
            return None;
        }
        if self.model.tracks.is_empty() {
            self.report_no_track(written);
            return None;
        }
        let reason = written.fixed.then_some(Untrained::Fixed);
        let Form::Tracks(assignments) = &written.form else {
            let tracks = self.unnamed_tracks(written, owner)?;
            let given = self.given(tracks, written, owner);
            return Some(Origin::Tracks(vec![given]));
        };
        let assigned = self.assigned(assignments)?;
        let given = self.untrained(reason, |this| {
            let given =
                |(tracks, it): (_, &Assignment)| this.given(tracks, &it.distribution, owner);
            assigned.into_iter().map(given).collect()
        });
        Some(Origin::Tracks(given))
    }

    fn report_no_track(&mut self, written: &Distribution) {
        self.doubts.tracks = true;
        let place = self.outermost_start(written.span.start);
        let family = match &written.form {
            Form::Family(name, _) if self.model.alphabet.is_absent() => Family::named(&name.text),
            _ => None,
        };
        self.report(wording::no_track(&written.form_span, family, place));
    }

    /// The tracks of a distribution that has no `~` before it.
    fn unnamed_tracks(&mut self, written: &Distribution, owner: Owner) -> Option<Vec<u32>> {
        if let Some(tracks) = self.shared_tracks(owner) {
            return Some(tracks.clone());
        }
        if self.has_colons_for_tildes(written) {
            return None;
        }
        if self.model.tracks.len() == 1 || is_joint(written) {
            return Some((0..self.model.tracks.len() as u32).collect());
        }
        let is_unused = |shared: usize| !self.names.emissions[shared].is_used_whole;
        match &written.form {
            // One that is never used has its warning, and no track to be checked against.
            _ if owner.shared.is_some_and(is_unused) => None,
            Form::One(name) if Family::named(&name.name.text).is_none() => {
                let spelled = self.spell(name)?;
                self.unknown(Wanted::Emission, &spelled, &name.name, &name.span)
            }
            _ => self.fail(wording::which_track(&written.span, &self.model.tracks)),
        }
    }

    /// Reports `{step: gamma, angle: vonmises}`.
    fn has_colons_for_tildes(&mut self, written: &Distribution) -> bool {
        let Form::Map(entries) = &written.form else {
            return false;
        };
        let is_track = |name: &str| {
            self.names.tracks.contains_key(name) && self.tracks.with_symbol(name).is_none()
        };
        let tilde = |entry: &tree::Entry| match (&entry.key, &entry.value) {
            (Key::Name(key), Some(value)) if is_track(&key.name.text) => {
                Some(Edit::new(&(key.span.end..value.span().start), " ~ "))
            }
            _ => None,
        };
        let edits: Vec<Edit> = entries.iter().filter_map(tilde).collect();
        let has_them = !edits.is_empty();
        if has_them {
            self.report(wording::needs_tilde(edits));
        }
        has_them
    }

    fn given(&mut self, tracks: Vec<u32>, written: &Distribution, owner: Owner) -> Given {
        let origin = (self.shared_origin(written, &written.span))
            .or_else(|| self.distribution(&tracks, written, owner).map(Origin::Own));
        self.doubts.emissions |= origin.is_none();
        Given {
            tracks,
            origin: origin.unwrap_or(Origin::Failed),
            span: written.span.clone(),
        }
    }

    /// Adds a distribution to the model, and returns its index.
    fn distribution(
        &mut self,
        tracks: &[u32],
        written: &Distribution,
        owner: Owner,
    ) -> Option<usize> {
        let mut distribution = model::Distribution {
            name: owner.shared_name(),
            fixed: written.fixed || self.untrained.is_some(),
            span: written.span.clone(),
            ..Default::default()
        };
        let subject = Subject::Emissions(owner.name);
        if matches!(tracks, [only] if self.tracks.codes.contains_key(only)) && !has_family(written)
        {
            let emission =
                self.with_alphabet_of(tracks[0], |this| this.symbol_table(0, written, subject))?;
            distribution.row = emission.table.probabilities().to_vec();
            distribution.tied = emission.tied.into_values().next().map(Arc::unwrap_or_clone);
        } else {
            let mut mixture = Mixture {
                tracks,
                ..Mixture::default()
            };
            let keys = &mut Keys::Components(&mut mixture);
            let mut row = Some(self.row(written, keys, Subject::Mixture)).filter(Row::is_usable)?;
            distribution.tied = row.tied_by_entry();
            for (key, weight) in row.entries {
                distribution.row.push(weight);
                (distribution.components).push(mixture.components[key as usize].clone());
            }
        }
        self.count_distribution(&distribution)?;
        self.model.distributions.push(distribution);
        Some(self.model.distributions.len() - 1)
    }

    /// Evaluates something as if a track's symbols were the model's alphabet.
    fn with_alphabet_of<T>(&mut self, track: u32, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        self.swap_alphabet(track);
        let has_letters = std::mem::replace(&mut self.names.has_letters, false);
        self.names.track = Some(track);
        let value = evaluate(self);
        (self.names.has_letters, self.names.track) = (has_letters, None);
        self.swap_alphabet(track);
        value
    }

    fn swap_alphabet(&mut self, track: u32) {
        if let TrackKind::Symbols(alphabet) = &mut self.model.tracks[track as usize].kind
            && let Some(codes) = self.tracks.codes.get_mut(&track)
        {
            std::mem::swap(alphabet, &mut self.model.alphabet);
            std::mem::swap(codes, &mut self.names.symbols);
        }
    }
}

/// Whether a distribution is of several tracks at once, as `mvnormal` is.
fn is_joint(distribution: &Distribution) -> bool {
    let is_family = |name: &str| {
        Family::named(name).is_some_and(|family| family.signature().support == Support::Reals)
    };
    match &distribution.form {
        Form::Family(name, _) => is_family(&name.text),
        Form::One(key) => is_family(&key.name.text),
        Form::Map(entries) => entries.iter().any(|entry| match &entry.key {
            Key::Name(key) => is_family(&key.name.text),
            Key::Group(group) => is_joint(group),
            Key::Others(_) => false,
        }),
        _ => false,
    }
}
