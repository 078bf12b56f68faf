//! Walking a model's transitions at random.

use super::alias::Alias;
use super::error::{GenerateError, MAX_LENGTH};
use crate::runtime::draw::random::Random;
use crate::tables::Tables;
use rand::Rng;

/// Below this, a transition has one chance in a million of being taken within [`MAX_LENGTH`].
const HOPELESS: f64 = 1e-6 / MAX_LENGTH as f64;

/// A walk that is lost this often is given up.
const MOST_RESTARTS: usize = 1_000_000;
/// The work that is spent on the chances of reaching `end`, in edges.
const CHANCE_WORK: usize = 1 << 24;
/// A row's sum may be off by this much from rounding alone.
const ROUNDING: f64 = 1e-12;

/// The transitions, with one alias row for each vertex. An outcome is the next vertex's row.
///
/// A vertex with more transitions than a row holds shares them among extra silent rows.
pub struct Chain {
    alias: Alias,
    shift: u32,
    /// The first row that is no node's.
    silent: u32,
    begin: u32,
    end: u32,
    /// Stands for the walks that never reach `end`, in a model that has one.
    lost: u32,
}

/// Where a walk stands.
#[derive(Clone, Copy)]
pub struct Place(u32);

impl Chain {
    pub fn new(tables: &Tables) -> Self {
        let lost = tables.end() + 1;
        let chances = chances_of_ending(tables);
        let mut rows = vec![Vec::new(); lost as usize + 1];
        for edges in tables.edges.chunk_by(|a, b| a.from == b.from) {
            let (from, mut total) = (edges[0].from as usize, 0.0);
            for edge in edges {
                rows[from].push((edge.to, edge.probability * chances[edge.to as usize]));
                total += edge.probability * chances[edge.to as usize];
            }
            rows[from].extend(
                Some((lost, chances[from] - total)).filter(|&(_, rest)| rest > ROUNDING * total),
            );
        }
        let width = row_width(&rows[..tables.begin() as usize]);
        let shift = width.ilog2();
        let mut alias = Alias::new(width);
        let mut vertex = 0;
        while vertex < rows.len() {
            let mut row = std::mem::take(&mut rows[vertex]);
            row.retain(|&(_, probability)| probability > 0.0);
            while row.len() > width {
                // The least likely transitions go through an extra row.
                row.sort_by(|a, b| b.1.total_cmp(&a.1));
                let detour = row.split_off(width / 2);
                for part in detour.chunks(width) {
                    row.push((rows.len() as u32, part.iter().map(|entry| entry.1).sum()));
                    rows.push(part.to_vec());
                }
            }
            let fallback = row.is_empty().then_some((lost, 1.0));
            let row = row.into_iter().chain(fallback);
            alias.push(row.map(|(to, weight)| (to << shift, weight)));
            vertex += 1;
        }
        Self {
            alias,
            shift,
            silent: (tables.nodes.len() as u32) << shift,
            begin: tables.begin() << shift,
            end: tables.end() << shift,
            lost: lost << shift,
        }
    }

    pub fn begin(&self) -> Place {
        Place(self.begin)
    }

    /// Goes on to the next node, and returns it with 32 random bits to spare. The walk must be one
    /// that has such a node: in a model without `end`, or replayed from [`Self::rehearse`].
    #[inline(always)]
    pub fn step(&self, place: &mut Place, random: &mut Random) -> (u32, u32) {
        loop {
            let word = random.next_u64();
            place.0 = self.alias.draw(place.0, word as u32, random);
            if place.0 < self.silent {
                return (place.0 >> self.shift, (word >> 32) as u32);
            }
        }
    }

    /// Finds a walk from `begin` to `end`, and returns its length and the random numbers that
    /// replay it. A walk that can no longer reach `end` starts again, which leaves the others in
    /// proportion.
    pub fn rehearse(&self, mut random: Random) -> Result<(usize, Random), GenerateError> {
        let (mut row, mut length, mut replay) = (self.begin, 0, random.clone());
        let mut restarts = 0;
        for _ in 0..MAX_LENGTH {
            loop {
                row = self.alias.draw(row, random.next_u64() as u32, &mut random);
                if row < self.silent {
                    length += 1;
                    break;
                } else if row == self.end {
                    return Ok((length, replay));
                } else if row == self.lost && restarts == MOST_RESTARTS {
                    return Err(GenerateError::EndTooFar);
                } else if row == self.lost {
                    restarts += 1;
                    (row, length, replay) = (self.begin, 0, random.clone());
                    break;
                }
            }
        }
        Err(GenerateError::EndTooFar)
    }
}

/// Wide enough for every row, unless a few long rows would make the table mostly padding.
fn row_width(rows: &[Vec<(u32, f64)>]) -> usize {
    let entries: usize = rows.iter().map(Vec::len).sum();
    let affordable = (2 * entries).max(1 << 11) / rows.len().max(1);
    let longest = rows.iter().map(Vec::len).max().unwrap_or(1);
    longest.min(affordable).max(4).next_power_of_two()
}

/// For each vertex, an upper bound on the chance that a walk from it reaches `end`.
///
/// Each step is weighed by it, so that most walks reach `end` even if the model rarely does. Where a
/// bound is too high, the difference leads to `lost`. So the walks that end keep their proportions.
fn chances_of_ending(tables: &Tables) -> Vec<f64> {
    let can_end = reaches_end(tables, 0.0).into_iter();
    let mut chances: Vec<f64> = can_end
        .map(|can_end| f64::from(can_end || !tables.has_end))
        .collect();
    let mut has_fallen = chances.contains(&0.0);
    for _ in 0..=CHANCE_WORK / tables.edges.len() {
        if !std::mem::take(&mut has_fallen) {
            break;
        }
        for edges in tables.edges.chunk_by(|a, b| a.from == b.from).rev() {
            let (mut onward, mut leaving) = (0.0, 0.0);
            for edge in edges.iter().filter(|edge| edge.to != edge.from) {
                onward += edge.probability * chances[edge.to as usize];
                leaving += edge.probability;
            }
            let chance = onward / f64::max(leaving, f64::MIN_POSITIVE);
            has_fallen |= chance < 0.999 * chances[edges[0].from as usize];
            chances[edges[0].from as usize] = chance;
        }
    }
    chances
}

/// For each vertex, whether transitions likelier than `floor` lead from it to `end`.
fn reaches_end(tables: &Tables, floor: f64) -> Vec<bool> {
    let mut sources = vec![Vec::new(); tables.end() as usize + 1];
    for edge in tables.edges.iter().filter(|edge| edge.probability > floor) {
        sources[edge.to as usize].push(edge.from);
    }
    let (mut reaches, mut pending) = (vec![false; sources.len()], vec![tables.end()]);
    while let Some(vertex) = pending.pop() {
        reaches[vertex as usize] = true;
        pending.append(&mut sources[vertex as usize]);
    }
    reaches
}

/// Whether a walk has any real chance of reaching `end`.
pub fn may_end(tables: &Tables) -> bool {
    reaches_end(tables, HOPELESS)[tables.begin() as usize]
}
