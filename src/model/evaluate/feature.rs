//! The spans that a model reports, and those that it keeps some states out of.

use super::evaluator::Evaluator;
use crate::diagnostic::Span;
use crate::diagnostic::catalogue::limits::cost;
use crate::diagnostic::catalogue::structure;
use crate::model::source::{Anchor, Extent, Feature};
use crate::syntax::tree;
use crate::tables::MaskRule;
use itertools::Itertools;

impl Evaluator<'_> {
    pub(super) fn define_feature(&mut self, feature: &tree::Feature, span: &Span) {
        self.check_name(&feature.name, false);
        let extent = match &feature.extent {
            tree::Extent::Between { from, to } => Extent::Between {
                from: from.iter().filter_map(|it| self.anchor(it)).collect(),
                to: to.iter().filter_map(|anchor| self.anchor(anchor)).collect(),
            },
            tree::Extent::Over(references) => {
                let mut states = Vec::new();
                for reference in references {
                    let mut named = self.states_of_label(reference).unwrap_or_default();
                    named.retain(|&state| self.can_be_in_feature(state, &reference.span));
                    states.extend(named);
                }
                Extent::Over(states.into_iter().sorted().dedup().collect())
            }
        };
        let places = match &extent {
            Extent::Between { from, to } => from.len() + to.len(),
            Extent::Over(states) => states.len(),
        };
        self.spend(places + feature.name.text.len(), cost::ITEM / 4, span);
        self.model.features.push(Feature {
            name: feature.name.text.clone(),
            extent,
            mirror: self.mirror,
            span: span.clone(),
        });
    }

    pub(super) fn define_mask(
        &mut self,
        shortest: &tree::Expr,
        excluded: &[tree::Reference],
        span: &Span,
    ) {
        if self.alphabet_size().is_some() && !self.model.alphabet.is_nucleotide() {
            self.report(structure::mask_without_bases(span));
        }
        let named = (excluded.iter()).flat_map(|it| self.states_of_label(it).unwrap_or_default());
        let emitting = named.sorted().dedup().filter(|&it| !self.is_silent(it));
        let states: Vec<u32> = emitting.map(|state| state as u32).collect();
        if let Some(shortest) = self.whole(shortest, "a length", 1..=u32::MAX.into()) {
            let shortest = shortest as u32;
            self.model.mask = (!states.is_empty()).then_some(MaskRule { shortest, states });
        }
    }

    fn anchor(&mut self, anchor: &tree::Anchor) -> Option<Anchor> {
        let state = self.state(&anchor.state)?;
        self.can_be_in_feature(state, &anchor.state.span)
            .then(|| Anchor {
                state,
                symbol: anchor.symbol,
                mirrored: anchor.mirrored,
                span: anchor.span.clone(),
            })
    }

    fn can_be_in_feature(&mut self, state: usize, span: &Span) -> bool {
        if self.is_silent(state) {
            let name = &self.model.states[state].name;
            self.report(structure::silent_in_feature(name, span));
        }
        !self.is_silent(state)
    }

    /// Reports each `b.4` that lies outside its state.
    pub(super) fn check_anchors(&mut self) {
        let mut errors = Vec::new();
        for feature in &self.model.features {
            let Extent::Between { from, to } = &feature.extent else {
                continue;
            };
            for anchor in from.iter().chain(to) {
                let state = &self.model.states[anchor.state];
                let length = self.model.length_of(anchor.state);
                let symbol = anchor.symbol.map(|it| it as usize);
                if !self.doubts.emissions && symbol.is_some_and(|it| !(1..=length).contains(&it)) {
                    errors.push(structure::anchor_outside(&state.name, &anchor.span, length));
                }
            }
        }
        errors.into_iter().for_each(|error| self.report(error));
    }
}
