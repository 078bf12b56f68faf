//! What a model's graph alone says about whether a run forgets how it started.

use crate::tables::Tables;

pub struct Mixing {
    /// In a model of period 3, a node can be only at every third position: its *phase*. A guess must
    /// give no weight to the other phases, or that weight would stay for ever.
    period: usize,
    phases: Vec<Option<usize>>,
    /// Whether the model has parts that keep their own weight for ever, whatever the symbols: loops
    /// that do not lead back to each other, or phases that it may start in any of.
    pub never_forgets: bool,
}

impl Mixing {
    /// `has_zeros` tells whether some node cannot emit some observation, which may end all but one
    /// of the parts.
    pub fn of(tables: &Tables, has_zeros: bool) -> Self {
        let (nodes, begin) = (tables.nodes.len(), tables.begin() as usize);
        let (mut ahead, mut behind) = (vec![Vec::new(); begin + 1], vec![Vec::new(); begin + 1]);
        for edge in tables.edges.iter().filter(|edge| edge.to != tables.end()) {
            ahead[edge.from as usize].push(edge.to);
            behind[edge.to as usize].push(edge.from);
        }
        let (emitted, period) = explore(&ahead, begin, nodes);
        let after_loop = follows_loop(&ahead, &behind);
        let before_loop = follows_loop(&behind, &ahead);
        let core = || (0..begin).filter(|&vertex| after_loop[vertex] && before_loop[vertex]);
        let mixes = core().next().is_none_or(|pivot| {
            let (reached, own_period) = explore(&ahead, pivot, nodes);
            let (reaching, _) = explore(&behind, pivot, nodes);
            own_period <= period.max(1)
                && core().all(|vertex| reached[vertex].is_some() && reaching[vertex].is_some())
        });
        let phase = |emitted: &Option<usize>| emitted.map(|emitted| (emitted - 1) % period);
        let phases = emitted[..nodes]
            .iter()
            .filter(|_| period > 1)
            .map(phase)
            .collect();
        Self {
            period,
            phases,
            never_forgets: !mixes && !has_zeros,
        }
    }

    pub fn period(&self) -> usize {
        self.period.max(1)
    }

    /// The nodes that a path from `begin` cannot be in at a position, because of the period.
    pub fn out_of_phase(&self, position: usize) -> impl Iterator<Item = usize> {
        (0..self.phases.len())
            .filter(move |&node| self.phases[node] != Some(position % self.period))
    }
}

/// For each vertex, the number of symbols on one way from `start` to it. Also the period: the greatest
/// number that divides the difference between any two ways to one vertex.
fn explore(ahead: &[Vec<u32>], start: usize, nodes: usize) -> (Vec<Option<usize>>, usize) {
    let mut emitted = vec![None; ahead.len()];
    emitted[start] = Some(0);
    let (mut period, mut open) = (0, vec![(start, 0)]);
    while let Some((vertex, before)) = open.pop() {
        for target in ahead[vertex].iter().map(|&target| target as usize) {
            let after = before + usize::from(target < nodes);
            match emitted[target] {
                Some(_) if period == 1 => {}
                Some(known) => period = greatest_common_divisor(period, after.abs_diff(known)),
                None => {
                    emitted[target] = Some(after);
                    open.push((target, after));
                }
            }
        }
    }
    (emitted, period)
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

/// For each vertex, whether it lies on a loop or after one.
fn follows_loop(ahead: &[Vec<u32>], behind: &[Vec<u32>]) -> Vec<bool> {
    let mut sources: Vec<_> = behind.iter().map(Vec::len).collect();
    let mut free: Vec<_> = (0..sources.len())
        .filter(|&vertex| sources[vertex] == 0)
        .collect();
    while let Some(vertex) = free.pop() {
        for &target in &ahead[vertex] {
            sources[target as usize] -= 1;
            free.extend((sources[target as usize] == 0).then_some(target as usize));
        }
    }
    sources.into_iter().map(|sources| sources > 0).collect()
}
