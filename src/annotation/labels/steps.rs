//! From a name for each position to the set of nodes that each position allows.

use super::names::Dictionary;
use super::options::UnknownState;
use super::sets::Sets;
use crate::annotation::{GAP, Paths};
use crate::diagnostic::catalogue::{listed, shown};
use crate::diagnostic::nearest;
use crate::runtime::Run;
use crate::tables::{CodesRef, Tables, each_width};
use crate::vector::runs::for_each_run;
use fearless_simd::Level;

/// The set of nodes that each name of some paths stands for.
#[derive(Default)]
pub struct Steps(Vec<u32>);

impl Steps {
    /// A name that is both a state and a label means the state if `prefers_states`, or if every
    /// name in the paths is a state.
    pub fn new(sets: &mut Sets, paths: &Paths, prefers_states: bool) -> Result<Self, UnknownState> {
        let model = Dictionary::new(sets.tables);
        let used: Vec<_> = paths.used_names().collect();
        let is_state = |name| model.state(name).is_some() || model.label(name).is_none();
        let prefers_states = prefers_states || used.iter().all(|&(_, name)| is_state(name));
        let mut set_of_name = vec![Sets::UNCOVERED; paths.names().len()];
        for (index, name) in used {
            let state = model.state(name);
            let preferred = state.filter(|_| prefers_states);
            match preferred.or(model.label(name)).or(state) {
                Some(meaning) => set_of_name[index] = sets.of(meaning),
                None if name == GAP => {}
                None => return Err(unknown_state(sets.tables, paths, index)),
            }
        }
        Ok(Self(set_of_name))
    }

    /// Replaces `runs` with those of a path.
    pub fn runs(&self, steps: CodesRef, runs: &mut Vec<Run>) {
        runs.clear();
        each_width!(CodesRef, steps, steps => for_each_run(Level::new(), steps, |run| {
            runs.push(Run { end: run.end, set: self.0[steps[run.start] as usize] });
        }));
    }
}

fn unknown_state(tables: &Tables, paths: &Paths, step: usize) -> UnknownState {
    let name = &paths.names()[step];
    let states = tables.states.iter().map(|state| &*state.name);
    let labels = tables.labels.iter().map(String::as_str);
    let find = |record| {
        paths
            .steps(record)
            .iter()
            .position(|it| it as usize == step)
    };
    let place = (0..paths.len()).find_map(|record| Some((paths.title(record), find(record)?)));
    let (record, position) = place.unwrap_or_default();
    UnknownState {
        name: name.clone(),
        record: record.to_owned(),
        position,
        hint: match nearest(name, states.clone().chain(labels)) {
            _ if tables.silent.contains(name) => "it is silent, so leave it out of the path".into(),
            Some(meant) => format!("did you mean {}?", shown(meant)),
            None => format!("the states are {}", listed(states)),
        },
    }
}
