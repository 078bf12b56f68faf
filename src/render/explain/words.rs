//! What is said around a table.

use super::question::{Method, Question};
use crate::analysis::number::{from_ln, short};
use crate::analysis::trellis::{Factors, Trellis};
use crate::render::canvas::shown;
use crate::render::grid::first_of;
use crate::tables::{Edge, Side};
use itertools::Itertools;
use std::collections::BTreeSet;

/// How many states a sentence names, and how many terms an example has.
const MOST_NAMES: usize = 8;
const MOST_TERMS: usize = 4;

pub fn rule(question: &Question, method: Method) -> String {
    let rule = match method {
        Method::Viterbi => {
            "A cell is the probability of the best path to it: max(cell before × transition) × emission."
        }
        Method::Forward => {
            "A cell is P(the symbols so far, this state): sum(cell before × transition) × emission."
        }
        Method::Backward => {
            "A cell is P(the symbols to come | this state): sum(transition × emission × cell after)."
        }
        Method::Posterior => {
            "A cell is P(this state | the whole sequence): forward × backward / P(sequence)."
        }
    };
    match question.model.tracks.is_empty() {
        true => rule.into(),
        false => rule.replace("symbols", "values"),
    }
}

pub fn pooling(method: Method) -> &'static str {
    match method {
        Method::Viterbi => {
            "A state of several symbols shows the one on the path, or else its best."
        }
        Method::Forward | Method::Posterior => "A state of several symbols shows their sum.",
        Method::Backward => "A state of several symbols shows the largest value among them.",
    }
}

/// One cell of the best path worked out, where that fits on a line.
pub fn example(
    question: &Question,
    method: Method,
    trellis: &Trellis,
    route: &[(usize, u32)],
) -> Option<String> {
    let tables = question.factors.tables;
    if tables.nodes.len() != tables.states.len()
        || question.factors.evidence.constraint.is_some()
        || method == Method::Posterior
    {
        return None;
    }
    let is_node = |vertex: u32| (vertex as usize) < tables.nodes.len();
    let is_backward = method == Method::Backward;
    let column = match is_backward {
        true => question.len().checked_sub(2)?,
        false => 2,
    };
    let &(_, node) = route.iter().find(|it| it.0 == column && is_node(it.1))?;
    // The logarithms of the factors in the term of one edge, if it has one.
    let term = |&Edge {
                    from,
                    to,
                    probability,
                }: &Edge| {
        let ln = probability.ln();
        let factors = match is_backward {
            false if to == node => vec![trellis.ln(column - 1, from), ln],
            true if from == node && is_node(to) => {
                let emission = question.factors.ln_emission(to, column);
                vec![ln, emission, trellis.ln(column + 1, to)]
            }
            true if from == node => vec![ln, trellis.ln(column, to)],
            _ => return None,
        };
        let is_possible = factors.iter().all(|ln| ln.is_finite());
        is_possible.then(|| factors.into_iter().map(from_ln).join(" × "))
    };
    let terms = Vec::from_iter(tables.edges.iter().filter_map(term));
    let emission = match question.factors.emission(node, column - 1) {
        emission if emission.is_normal() => short(emission),
        _ => from_ln(question.factors.ln_emission(node, column - 1)),
    };
    let working = match method {
        Method::Viterbi => format!("max({}) × {emission}", terms.join(", ")),
        Method::Forward => format!("({}) × {emission}", terms.join(" + ")),
        _ => terms.join(" + "),
    };
    let name = shown(&question.state_of(node).name);
    let value = from_ln(trellis.ln(column, node));
    let position = question.options.offset + column;
    (terms.len() <= MOST_TERMS)
        .then(|| format!("So {name} at position {position} is {working} = {value}."))
}

/// Why no path takes the symbol at `position`, from 0, or none reaches `end` after the last.
pub fn death(question: &Question, forward: &Trellis, position: usize) -> String {
    let tables = question.factors.tables;
    let nodes = 0..tables.nodes.len() as u32;
    let is_alive = |vertex: u32| forward.ln(position, vertex).is_finite();
    let alive = match position {
        0 => "begin".into(),
        _ => names(question, nodes.clone().filter(|&node| is_alive(node))),
    };
    if position == question.len() {
        return format!(
            "No path reaches end: the sequence stops in {alive}, with no transition to end."
        );
    }
    let number = question.options.offset + position + 1;
    let start = format!("No path reaches position {number}: from {alive}");
    let edges = tables.edges.iter();
    let onward = edges.filter(|edge| edge.probability > 0.0 && is_alive(edge.from));
    let next = Vec::from_iter(onward.map(|edge| edge.to).filter(|to| nodes.contains(to)));
    let is_allowed = |&node: &u32| question.factors.allows(node, position);
    let allowed = Vec::from_iter(next.iter().copied().filter(is_allowed));
    if next.is_empty() {
        format!("{start} the only way leads to end, and the sequence goes on.")
    } else if allowed.is_empty() {
        let next = names(question, next);
        let wanted = names(question, nodes.filter(is_allowed));
        match question.options.path {
            Some(_) => {
                format!("{start} the next state can be {next}, but the path asks for {wanted}.")
            }
            None => format!("{start} the next state can be {next}, which the mask excludes there."),
        }
    } else {
        let symbol = in_context(question, &allowed, position);
        let next = names(question, allowed);
        format!("{start} the next state must be {next}, which cannot emit {symbol}.")
    }
}

fn names(question: &Question, nodes: impl IntoIterator<Item = u32>) -> String {
    let tables = question.factors.tables;
    let states = BTreeSet::from_iter(nodes.into_iter().map(|it| tables.nodes[it as usize].state));
    let name = |&state: &u32| shown(&tables.states[state as usize].name);
    let one_of = if states.len() > 1 { "one of " } else { "" };
    format!("{one_of}{}", first_of(states.iter().map(name), MOST_NAMES))
}

/// The symbol at a position, with what came before it if that is why these nodes cannot emit it.
fn in_context(question: &Question, nodes: &[u32], position: usize) -> String {
    let Factors {
        tables, evidence, ..
    } = question.factors;
    let symbol = shown(&question.observation(position));
    if !question.factors.ln_emissions.is_empty() {
        return symbol;
    }
    let nodes = nodes.iter().map(|&node| &tables.nodes[node as usize]);
    let emissions = (nodes.clone()).map(|node| &tables.emissions[node.emission as usize]);
    let looking_back = emissions.filter(|emission| emission.side == Side::Before);
    let order = looking_back.map(|it| it.order as usize).max().unwrap_or(0);
    let context = (evidence.symbols).slice(position.saturating_sub(order)..position);
    let size = |state| tables.nodes.iter().filter(|it| it.state == state).count();
    if !context.is_empty() {
        format!("{symbol} after {}", shown(&tables.alphabet.text(context)))
    } else if nodes.take(MOST_NAMES).any(|node| size(node.state) > 1) {
        format!("{symbol} at this point")
    } else {
        symbol
    }
}
