//! Every number of a model in one list, so that one update serves every construct.

use super::owner::Owner;
use crate::compile::ModelCounts;
use crate::families::{Domain, Family, Guard, Support};
use crate::model::{Assignment, Role, SourceModel, Table, TiedRow};
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

/// Where each distribution lies in the list. The order follows the states, not the text, so a
/// trained model has the layout of its source.
#[derive(Default)]
pub struct Layout {
    pub blocks: Vec<Block>,
    pub length: usize,
    /// Every family that a state uses.
    pub members: Vec<Member>,
    /// The rows that follow from tied numbers.
    pub tied_rows: Vec<(Range<usize>, Arc<TiedRow>)>,
    /// The entry of the first tied number. The others follow, and end the list.
    pub first_tied: usize,
}

/// One family in a distribution of tracks.
pub struct Member {
    pub family: Family,
    /// An index into [`SourceModel::distributions`], and one into its components.
    pub distribution: usize,
    pub component: usize,
    /// The tracks that the distribution is first given to, as indexes into [`SourceModel::tracks`].
    pub tracks: Vec<u32>,
    /// The parameters. Those of a bare family are NaN.
    pub entries: Range<usize>,
    pub is_bare: bool,
    /// Each parameter of the family's signature.
    pub parameters: Vec<Parameter>,
}

/// One parameter of a [`Member`].
pub struct Parameter {
    pub entries: Range<usize>,
    pub domain: Domain,
    pub role: Role,
}

/// The rows of one distribution or table.
pub struct Block {
    pub owner: Owner,
    pub entries: Range<usize>,
    pub row_width: usize,
    /// For each row, whether it is anything but a row of free probabilities.
    fixed: Vec<bool>,
}

impl Layout {
    pub fn new(model: &SourceModel) -> Self {
        let mut seen = HashSet::new();
        let of_states = (0..model.states.len()).flat_map(|state| Owner::all_of(model, state));
        let owners = std::iter::once(Owner::Begin).chain(of_states.filter(|&it| seen.insert(it)));
        let assignments = model.assignments.iter().rev();
        let first_use: HashMap<_, _> = assignments.map(|it| (it.distribution, it)).collect();
        let mut layout = Self::default();
        for owner in owners.chain((0..model.tied.len()).map(Owner::Tied)) {
            let size = match owner {
                Owner::Parameters(at, index) => layout.add_member(model, first_use[&at], index),
                _ => owner.read(model).len(),
            };
            if size > 0 {
                layout.add_block(model, owner, size);
            }
        }
        layout.first_tied = layout.length - model.tied.len();
        layout
    }

    fn add_block(&mut self, model: &SourceModel, owner: Owner, size: usize) {
        let (start, mut fixed) = (self.length, owner.fixed(model));
        let row_width = size / fixed.len();
        for (row, tied) in owner.tied_rows(model) {
            let first = start + row * row_width;
            self.tied_rows.push((first..first + row_width, tied));
            fixed[row] = true;
        }
        self.length += size;
        self.blocks.push(Block {
            owner,
            entries: start..self.length,
            row_width,
            fixed,
        });
    }

    /// Returns the number of its entries.
    fn add_member(&mut self, model: &SourceModel, used: &Assignment, component: usize) -> usize {
        let (distribution, tracks) = (used.distribution, &used.tracks);
        let own = &model.distributions[distribution].components[component];
        let (signature, mut end) = (own.family.signature(), self.length);
        // A zero stays zero, as it does in a row.
        let is_certain = match signature.support {
            Support::Count => own.parameters.first() == Some(&0.0),
            Support::Flag => own.parameters == [0.0] || own.parameters == [1.0],
            _ => false,
        };
        let parameters = (signature.parameters.iter().zip(&own.roles)).map(|(it, &role)| {
            let start = end;
            end += it.domain.size(tracks.len());
            let stays = is_certain && role == Role::Free;
            Parameter {
                entries: start..end,
                domain: it.domain,
                role: if stays { Role::Fixed } else { role },
            }
        });
        let parameters = parameters.collect();
        self.members.push(Member {
            family: own.family,
            distribution,
            component,
            tracks: tracks.to_vec(),
            entries: self.length..end,
            is_bare: own.parameters.is_empty(),
            parameters,
        });
        end - self.length
    }

    /// The rows that training may change.
    pub fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        self.blocks.iter().flat_map(Block::rows)
    }

    /// How many numbers training is free to choose: in each row, all but one of those that are not 0.
    pub fn free_parameters(&self, values: &[f64]) -> usize {
        let allowed = |row: Range<usize>| values[row].iter().filter(|&&it| it > 0.0).count();
        let of_rows = self.rows().map(|row| allowed(row).saturating_sub(1));
        let free = self.members.iter().flat_map(Member::free);
        let of_families = free.map(|it| match it.domain {
            Domain::Covariance => (it.entries.len() + it.entries.len().isqrt()) / 2,
            _ => it.entries.len(),
        });
        let terms = self.tied_rows.iter().flat_map(|(_, row)| &row.terms);
        let mut tied = HashSet::<usize>::from_iter(terms.filter_map(|term| term.tied));
        for parameter in self.members.iter().flat_map(|it| &it.parameters) {
            if let Role::Tied(index) = parameter.role {
                tied.insert(index);
            }
        }
        of_rows.chain(of_families).sum::<usize>() + tied.len()
    }

    /// Whether a family was written without numbers.
    pub fn has_bare(&self) -> bool {
        self.members.iter().any(|member| member.is_bare)
    }

    /// The distribution that an entry belongs to.
    pub fn owner(&self, entry: usize) -> Owner {
        self.blocks[self.blocks.partition_point(|it| it.entries.end <= entry)].owner
    }

    pub fn read(&self, model: &SourceModel) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.length);
        for block in &self.blocks {
            values.extend(block.owner.read(model));
            values.resize(block.entries.end, f64::NAN);
        }
        values
    }

    pub fn write(&self, model: &mut SourceModel, values: &[f64]) {
        for block in &self.blocks {
            // The mean of a fixed duration would come back rounded.
            if !matches!(block.owner, Owner::Duration(_)) || block.rows().next().is_some() {
                block.owner.write(model, &values[block.entries.clone()]);
            }
        }
    }

    /// Gives the tied numbers to the rows and the families that use them.
    pub fn spread_tied(&self, values: &mut [f64]) {
        let (others, tied) = values.split_at_mut(self.first_tied);
        for (row, shape) in &self.tied_rows {
            others[row.clone()].copy_from_slice(&shape.probabilities(row.len(), tied));
        }
        for parameter in self.members.iter().flat_map(|it| &it.parameters) {
            if let Role::Tied(index) = parameter.role {
                others[parameter.entries.start] = tied[index];
            }
        }
    }

    /// Whether every family has parameters that it can take.
    pub fn has_valid_families(&self, values: &[f64]) -> bool {
        let mut parameters = self.members.iter().flat_map(|it| &it.parameters);
        parameters.all(|it| it.domain.contains(&values[it.entries.clone()]))
    }

    /// The counts in the order of the entries. Those of tracks are left at 0.
    pub fn flatten(&self, counts: &ModelCounts) -> Vec<f64> {
        let mut all = Vec::with_capacity(self.length);
        for block in &self.blocks {
            all.extend(match block.owner {
                Owner::Begin => &counts.begin[..],
                Owner::Transitions(state) => &counts.transitions[state],
                Owner::Emission(emission) => &counts.emissions[emission],
                Owner::Duration(duration) => &counts.durations[duration],
                _ => &[],
            });
            all.resize(block.entries.end, 0.0);
        }
        all
    }
}

impl Member {
    /// The parameters that are neither fixed nor tied.
    pub fn free(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|it| it.role == Role::Free)
    }

    pub fn owner(&self) -> Owner {
        Owner::Parameters(self.distribution, self.component)
    }

    /// The smallest standard deviation, in units of the guard's distance.
    pub fn width(&self, guard: &Guard, values: &[f64]) -> f64 {
        (self.family.learning().width)(guard, &values[self.entries.clone()])
    }

    /// Whether training may change a parameter.
    pub fn is_learned(&self) -> bool {
        self.parameters.iter().any(|it| it.role != Role::Fixed)
    }
}

impl Block {
    /// The rows that training may change.
    pub fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = self.entries.clone().step_by(self.row_width);
        starts
            .zip(&self.fixed)
            .filter(|(_, fixed)| !**fixed)
            .map(|(start, _)| start..start + self.row_width)
    }
}

/// Scales a row to sum to 1, unless it is all zeros.
pub fn normalize(row: &mut [f64]) {
    let sum: f64 = row.iter().sum();
    if sum > 0.0 {
        row.iter_mut().for_each(|value| *value /= sum);
    }
}

/// Sets to zero the entries that `except` forbids in every use of their table. That changes no
/// probability, and they then do not count as free parameters.
pub fn zero_forbidden_entries(model: &mut SourceModel) {
    let size = model.alphabet.size();
    let mut uses = vec![Vec::new(); model.emissions.len()];
    for part in model.states.iter().flat_map(|state| &state.parts) {
        uses[part.emission].push(&part.except);
    }
    for (emission, uses) in model.emissions.iter_mut().zip(uses) {
        let Table::Symbols {
            order,
            probabilities,
        } = &mut emission.table
        else {
            continue;
        };
        if uses.is_empty() || uses.iter().any(|words| words.is_empty()) {
            continue;
        }
        let ends_with = |entry: usize, word: &Vec<u32>| {
            // An entry's number has the symbols of its context, and then its own, as its digits.
            let ending = word.iter().fold(0, |sum, &it| sum * size + it as usize);
            entry % size.pow(word.len() as u32) == ending
        };
        let is_forbidden = |entry| {
            let fits =
                |word: &Vec<u32>| word.len() <= *order as usize + 1 && ends_with(entry, word);
            let forbids = |words: &[Vec<u32>]| words.iter().any(fits);
            uses.iter().all(|words| forbids(words))
        };
        for (index, row) in probabilities.chunks_mut(size).enumerate() {
            if !emission.fixed[index] && !emission.tied.contains_key(&index) {
                let forbidden = (0..size).filter(|symbol| is_forbidden(index * size + symbol));
                forbidden.for_each(|symbol| row[symbol] = 0.0);
                normalize(row);
            }
        }
    }
}
