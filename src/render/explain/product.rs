//! The probability of one path, factor by factor.

use super::question::Question;
use crate::analysis::properties::next_is;
use crate::analysis::trellis::{NEVER, Trellis};
use crate::render::palette::{Color, INK, Palette};
use itertools::Itertools;
use serde_json::{Value, json};

/// One step for each symbol, and one more if the model has an `end`.
pub struct Product {
    pub steps: Vec<Step>,
}

pub struct Step {
    pub state: String,
    pub color: Color,
    /// Into the state, summed over the routes through silent states.
    pub transition: f64,
    /// `end` has none.
    pub emission: Option<f64>,
    pub ln_emission: f64,
}

impl Product {
    /// The product of the question's path, unless that stands for several.
    pub fn of(question: &Question, forward: &Trellis) -> Option<Self> {
        let tables = question.factors.tables;
        let palette = Palette::new(&tables.labels);
        let transition = |from: u32, to: u32| next_is(tables, |vertex| vertex == to)[from as usize];
        let (mut steps, mut before) = (Vec::new(), tables.begin());
        for (position, node) in only_path(question, forward)?.into_iter().enumerate() {
            let state = question.state_of(node);
            steps.push(Step {
                state: state.name.clone(),
                color: palette.of(&tables.labels[state.label as usize]),
                transition: transition(before, node),
                emission: Some(question.factors.emission(node, position)),
                ln_emission: question.factors.ln_emission(node, position),
            });
            before = node;
        }
        let transition = transition(before, tables.end());
        steps.extend(tables.has_end.then(|| Step {
            state: "end".into(),
            color: INK,
            transition,
            emission: None,
            ln_emission: 0.0,
        }));
        Some(Self { steps })
    }

    pub fn path(&self) -> impl Iterator<Item = &str> {
        let emitting = self.steps.iter().filter(|step| step.emission.is_some());
        emitting.map(|step| &*step.state)
    }

    pub fn json(&self) -> Value {
        let step = |step: &Step| json!({"state": step.state, "transition": step.transition, "emission": step.emission});
        self.steps.iter().map(step).collect()
    }
}

/// The node at each position, if the path names just one there, or the sequence leaves just one.
fn only_path(question: &Question, forward: &Trellis) -> Option<Vec<u32>> {
    let backward = (forward.ln_p > NEVER).then(|| question.factors.backward());
    let only = |position: usize| {
        let is_open = |&node: &u32| match &backward {
            Some(backward) => {
                forward.ln(position + 1, node) + backward.ln(position + 1, node) > NEVER
            }
            None => question.factors.allows(node, position),
        };
        let nodes = 0..question.factors.tables.nodes.len() as u32;
        nodes.filter(is_open).exactly_one().ok()
    };
    (0..question.len()).map(only).collect()
}
