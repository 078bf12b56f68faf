//! Families and point masses: the components of a mixture. A family is known by its signature alone.

use super::evaluator::Evaluator;
use super::variables::{Bound, finite};
use crate::diagnostic::catalogue::families as wording;
use crate::diagnostic::catalogue::tied::Untrained;
use crate::diagnostic::catalogue::{names, tracks};
use crate::diagnostic::{Diagnostic, Span};
use crate::families::{Family, Parameter, Support};
use crate::model::tracks::{Component, Role, list_depth};
use crate::syntax::TokenKind;
use crate::syntax::tree::{Argument, Form, Name, Reference, Value};
use crate::tables::{MAX_COUNT, TrackKind};
use foldhash::HashMap;
use itertools::Itertools;

/// A mixture as it is read.
#[derive(Default)]
pub struct Mixture<'t> {
    pub tracks: &'t [u32],
    pub components: Vec<Component>,
    /// The key of each point mass, by the bits of its value.
    pub points: HashMap<u64, u32>,
}

impl Mixture<'_> {
    /// Returns the component's key.
    fn add(&mut self, family: Family, parameters: Vec<f64>, roles: Vec<Role>, span: &Span) -> u32 {
        let span = span.clone();
        self.components.push(Component {
            family,
            parameters,
            roles,
            span,
        });
        self.components.len() as u32 - 1
    }
}

/// One message for all the slips in how a family is written. Its fix repairs them all.
fn merged(mut slips: Vec<Diagnostic>) -> Option<Diagnostic> {
    // A slip that no edit can repair has the most to tell.
    if let Some(index) = slips.iter().position(|slip| slip.fixes.is_empty()) {
        return Some(slips.swap_remove(index));
    }
    let edits = slips.iter().flat_map(|slip| slip.fixes[0].edits.clone());
    let edits = edits.sorted_by_key(|edit| edit.span.start).collect();
    let mut first = slips.into_iter().next()?;
    first.fixes[0].edits = edits;
    Some(first)
}

impl Evaluator<'_> {
    /// Adds a bare family or a point mass.
    pub(super) fn add_named_component(
        &mut self,
        key: &Reference,
        mixture: &mut Mixture,
    ) -> Option<u32> {
        let span = &key.span;
        let spelled = match self.bound_at(key) {
            Some(Bound::Number(value)) => return self.add_point(value, span, mixture),
            Some(Bound::Failed) => return None,
            None if let Some(family) = Family::named(&key.name.text)
                && key.plain().is_none()
                && !self.names.emission_bases.contains(&key.name.text) =>
            {
                return self.fail(wording::without_parentheses(family, span));
            }
            _ => self.spell(key)?,
        };
        if let Some(value) = finite(&spelled) {
            return self.add_point(value, span, mixture);
        }
        if self.names.emissions.contains_key(&*spelled) {
            return self.fail(tracks::shared_in_mixture(&spelled, span));
        }
        let Some(family) = Family::named(&spelled) else {
            return self.not_a_family(&spelled, key);
        };
        self.check_support(family, span, mixture)?;
        if let Some(reason) = self.untrained {
            return self.fail(wording::bare_and_untrained(family, span, reason));
        }
        let roles = vec![Role::Free; family.signature().parameters.len()];
        Some(mixture.add(family, Vec::new(), roles, span))
    }

    fn not_a_family<T>(&mut self, spelled: &str, key: &Reference) -> Option<T> {
        if let Some(kind) = self.kind_of(spelled) {
            let wanted = "a family or a number";
            return self.fail(names::wrong_kind(spelled, &key.span, kind, wanted));
        }
        if self.names.is_excused(&key.name.text) {
            return None;
        }
        let shared: Vec<&str> = self.names.emission_names().collect();
        let error = wording::unknown_family(spelled, &key.span, false, &shared);
        (self.doubts.meant).extend(error.first_edit().map(|edit| edit.text.clone()));
        self.fail(error)
    }

    fn add_point(&mut self, value: f64, span: &Span, mixture: &mut Mixture) -> Option<u32> {
        self.check_support(Family::PointMass, span, mixture)?;
        let track = &self.model.tracks[mixture.tracks[0] as usize];
        if track.kind == TrackKind::Count
            && !(value.fract() == 0.0 && (0.0..MAX_COUNT).contains(&value))
        {
            return self.fail(tracks::not_a_count(value, span, &track.name));
        }
        // Adding 0 turns −0 into 0.
        let value = value + 0.0;
        // A value that comes again gets the same key, which the row reports.
        let next = mixture.components.len() as u32;
        let key = *mixture.points.entry(value.to_bits()).or_insert(next);
        if key == next {
            mixture.add(Family::PointMass, vec![value], vec![Role::Fixed], span);
        }
        Some(key)
    }

    fn check_support(&mut self, family: Family, span: &Span, mixture: &Mixture) -> Option<()> {
        let support = family.signature().support;
        if mixture.tracks.len() > 1 && support != Support::Reals {
            return self.fail(tracks::not_joint(family, span, mixture.tracks.len()));
        }
        let mut tracks = mixture.tracks.iter().map(|&track| track as usize);
        let Some(track) = tracks.find(|&it| !self.model.tracks[it].kind.accepts(support)) else {
            return Some(());
        };
        let (declared, track) = (&self.tracks.spans[track], &self.model.tracks[track]);
        self.fail(tracks::wrong_support(family, span, track, declared))
    }

    /// Adds a family with its parameters. `span` is the whole of it.
    pub(super) fn add_family(
        &mut self,
        name: &Name,
        arguments: &[Argument],
        span: &Span,
        mixture: &mut Mixture,
    ) -> Option<u32> {
        let mut slips = Vec::new();
        let family = Family::named(&name.text).or_else(|| {
            let has_positions = arguments.iter().any(|it| it.name.is_none());
            let slip = wording::unknown_family(&name.text, &name.span, has_positions, &[]);
            slips.push(slip);
            wording::family_meant_by(&name.text)
        });
        let ordered = family.map(|family| self.in_order(family, arguments, span, &mut slips));
        if let Some(error) = merged(slips) {
            return self.fail(error);
        }
        let family = family?;
        self.check_support(family, &name.span, mixture)?;
        let (mut numbers, mut roles, mut is_sound) = (Vec::new(), Vec::new(), true);
        for (parameter, argument) in family.signature().parameters.iter().zip(ordered?) {
            let argument = argument?;
            let evaluated = self.untrained(argument.fixed.then_some(Untrained::Fixed), |this| {
                this.parameter(family, parameter, &argument.value, mixture.tracks.len())
            });
            is_sound &= evaluated.is_some();
            let (own, role) = evaluated.unzip();
            numbers.extend(own.into_iter().flatten());
            roles.extend(role);
        }
        is_sound.then(|| mixture.add(family, numbers, roles, span))
    }

    /// The argument for each parameter of a family. Where one has none, there is a slip.
    fn in_order<'t>(
        &self,
        family: Family,
        arguments: &'t [Argument],
        span: &Span,
        slips: &mut Vec<Diagnostic>,
    ) -> Vec<Option<&'t Argument>> {
        let parameters = family.signature().parameters;
        let mut ordered = vec![None::<&Argument>; parameters.len()];
        for (position, argument) in arguments.iter().enumerate() {
            let index = match &argument.name {
                Some(name) => self.parameter_named(family, name, argument, slips),
                None if position < parameters.len() => Some(position),
                None => {
                    slips.push(wording::extra_parameter(family, &argument.span));
                    None
                }
            };
            let Some(index) = index else {
                return ordered;
            };
            if let Some(first) = ordered[index].replace(argument) {
                let name = parameters[index].name;
                slips.push(wording::parameter_twice(name, &argument.span, &first.span));
                return ordered;
            }
        }
        let missing = ordered.iter().positions(Option::is_none);
        let missing: Vec<&str> = missing.map(|index| parameters[index].name).collect();
        if !missing.is_empty() {
            slips.push(wording::missing_parameters(family, span, &missing));
        }
        ordered
    }

    /// The index of the parameter that a name is, or is meant to be.
    fn parameter_named(
        &self,
        family: Family,
        name: &Name,
        argument: &Argument,
        slips: &mut Vec<Diagnostic>,
    ) -> Option<usize> {
        let parameters = family.signature().parameters;
        let value = argument.value.span();
        let known = parameters.iter().position(|it| it.name == name.text);
        let index = known.or_else(|| {
            let (meant, slip) =
                wording::unknown_parameter(family, &name.text, &name.span, value, self.text(value));
            slips.push(slip);
            meant
        });
        let mut between = self.file.tokens_in(&(name.span.end..value.start)).iter();
        if let Some(equals) = between.find(|token| token.kind == TokenKind::Equals) {
            let is_spaced = self.source[equals.span.end..].starts_with(' ');
            let gap = name.span.end..equals.span.end;
            slips.push(wording::equals_sign(&equals.span, &gap, is_spaced));
        }
        index
    }

    /// The numbers of one parameter, in a distribution of some tracks.
    fn parameter(
        &mut self,
        family: Family,
        parameter: &Parameter,
        value: &Value,
        tracks: usize,
    ) -> Option<(Vec<f64>, Role)> {
        let depth = list_depth(parameter.domain);
        let tied = match value {
            Value::Number(expr) if depth == 0 => self.tied(expr),
            _ => None,
        };
        let mut numbers = Vec::new();
        match tied {
            Some((_, number)) => numbers.push(number),
            None => self.nested_numbers(value, depth, tracks, parameter, &mut numbers)?,
        }
        if !parameter.domain.contains(&numbers) {
            let span = value.span();
            return self.fail(wording::impossible(family, parameter, span, &numbers));
        }
        let role = match tied {
            Some((index, _)) => Role::Tied(index),
            None if self.untrained.is_some() => Role::Fixed,
            None => Role::Free,
        };
        Some((numbers, role))
    }

    /// Reads a number inside `depth` levels of lists, each with an item for each track.
    fn nested_numbers(
        &mut self,
        value: &Value,
        depth: usize,
        tracks: usize,
        parameter: &Parameter,
        numbers: &mut Vec<f64>,
    ) -> Option<()> {
        match value {
            Value::Number(expr) if depth == 0 => numbers.push(self.number(expr)?),
            Value::Row(list)
                if let Form::List(items) = &list.form
                    && list.span == list.form_span
                    && depth > 0
                    && items.len() == tracks =>
            {
                for item in items {
                    self.nested_numbers(item, depth - 1, tracks, parameter, numbers)?;
                }
            }
            // A name whose `let` has an error of its own.
            Value::Number(expr)
                if expr
                    .name()
                    .is_some_and(|it| self.names.is_excused(&it.name.text)) =>
            {
                return None;
            }
            _ => return self.fail(wording::wrong_shape(parameter, value.span(), tracks)),
        }
        Some(())
    }
}
