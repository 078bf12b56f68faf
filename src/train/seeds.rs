//! First numbers for families, from the data.

use super::estimate::Estimate;
use super::layout::Member;
use super::owner::Owner;
use super::rows::{Rows, ranks};
use crate::error::Error;
use crate::families::{Family, Guard, Random};
use itertools::Itertools;
use rand::seq::SliceRandom;
use std::collections::{BTreeMap, HashMap};

/// Beside a component of this weight, the others of a mixture stand for outliers.
const MAIN_WEIGHT: f64 = 0.9;

/// Gives families the numbers that fit some rows of the data.
pub struct Seeds<'a> {
    pub sketch: &'a Estimate,
    pub guards: &'a [Guard],
    pub rows: Rows,
}

impl Seeds<'_> {
    /// Gives each bare family the numbers of all the data.
    pub fn fill_bare(&self, values: &mut [f64]) -> Result<(), Error> {
        let all = Vec::from_iter(0..self.rows.times.len());
        for (index, member) in self.sketch.layout.members.iter().enumerate() {
            if member.is_bare && !self.fit(index, &all, values) {
                let (name, learning) = (member.family.signature().name, member.family.learning());
                let count = |&&track: &&u32| {
                    let column = self.rows.columns[track as usize].iter();
                    column.filter(|value| !value.is_nan()).count()
                };
                let emptiest = member.tracks.iter().min_by_key(count).unwrap_or(&0);
                let track = &self.sketch.model.tracks[*emptiest as usize].name;
                let wanted = if learning.is_logarithmic {
                    " above 0"
                } else {
                    ""
                };
                return Err(Error::Input(format!(
                    "`{name}` has no numbers, and the track `{track}` has too few values{wanted} to start it from"
                )));
            }
        }
        Ok(())
    }

    /// Gives each state a group of rows, and gives the numbers of those to each of its families that
    /// `changes`. The groups go to the states in the order of their means, which for equal means is
    /// the order in the source.
    pub fn cluster(
        &self,
        changes: impl Fn(&Member) -> bool,
        start: usize,
        random: &mut Random,
        values: &mut [f64],
    ) {
        let (model, members) = (&self.sketch.model, &self.sketch.layout.members);
        let index_of: HashMap<Owner, usize> = members.iter().map(Member::owner).zip(0..).collect();
        let members_of = |state| Owner::all_of(model, state).filter_map(|it| index_of.get(&it));
        let all = (0..model.states.len()).map(|state| members_of(state).copied().collect_vec());
        // States that share all their families take one group.
        let mut all = Vec::from_iter(all.filter(|it| !it.is_empty()).sorted().dedup());
        let count = all.len();
        all.retain_mut(|own| {
            own.retain(|&member| changes(&members[member]));
            !own.is_empty()
        });
        if all.is_empty() || self.rows.times.is_empty() {
            return;
        }
        let first_value = |own: &[usize]| {
            let learned = own.iter().find(|&&it| members[it].is_learned());
            learned.map_or(0.0, |&it| values[members[it].entries.start])
        };
        all.sort_by(|a, b| first_value(a).total_cmp(&first_value(b)));
        let mut groups = self.rows.groups(&model.tracks, start, count, random);
        if all.len() < count {
            groups.shuffle(random);
        }
        let mut rows_of = BTreeMap::<usize, Vec<usize>>::new();
        for (own, rows) in all.iter().zip(&groups) {
            for &member in own {
                rows_of.entry(member).or_default().extend(rows);
            }
        }
        for (member, rows) in rows_of {
            self.fit(member, &rows, values);
        }
    }

    /// Gives a family's free parameters the numbers of some rows, if those have any values for it.
    fn fit(&self, index: usize, rows: &[usize], values: &mut [f64]) -> bool {
        let member = &self.sketch.layout.members[index];
        let (learning, rows) = (member.family.learning(), self.share_of(member, rows));
        let is_usable = |value: &f64| !value.is_nan() && (*value > 0.0 || !learning.is_logarithmic);
        let columns = Vec::from_iter(member.tracks.iter().map(|&track| {
            let column = &self.rows.columns[track as usize];
            Vec::from_iter(rows.iter().map(|&row| column[row]).filter(is_usable))
        }));
        if columns.iter().any(Vec::is_empty) {
            return false;
        }
        let start = (learning.start)(&columns, &self.guards[index]);
        for entry in member.free().flat_map(|it| it.entries.clone()) {
            values[entry] = start[entry - member.entries.start];
        }
        true
    }

    /// The rows that fall to one member of a mixture: a slice of them by their value, or by their
    /// distance from the middle where the other members stand for outliers.
    fn share_of(&self, member: &Member, rows: &[usize]) -> Vec<usize> {
        let distribution = &self.sketch.model.distributions[member.distribution];
        let (components, weights) = (&distribution.components, &distribution.row);
        let column = &self.rows.columns[member.tracks[0] as usize];
        let (points, mut families): (Vec<_>, Vec<_>) =
            (0..components.len()).partition(|&it| components[it].family == Family::PointMass);
        let is_point = |value| {
            points
                .iter()
                .any(|&it| components[it].parameters == [value])
        };
        let kept = Vec::from_iter(rows.iter().copied().filter(|&row| !is_point(column[row])));
        if families.len() < 2 {
            return kept;
        }
        let total: f64 = families.iter().map(|&it| weights[it]).sum();
        let mut keys = ranks(&Vec::from_iter(kept.iter().map(|&row| column[row])));
        if families
            .iter()
            .any(|&it| weights[it] >= MAIN_WEIGHT * total)
        {
            families.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
            keys.iter_mut().for_each(|rank| *rank = rank.abs());
        }
        let earlier = families.iter().take_while(|&&it| it != member.component);
        let before: f64 = earlier.map(|&it| weights[it]).sum();
        let place = |weight: f64| weight / total * kept.len() as f64;
        let start = (place(before) as usize).saturating_sub(1);
        let end = place(before + weights[member.component]).ceil() as usize;
        let order = (0..kept.len()).sorted_by(|&a, &b| keys[a].total_cmp(&keys[b]));
        order.take(end).skip(start).map(|it| kept[it]).collect()
    }
}
