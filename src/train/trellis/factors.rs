//! One numbering for everything that a path's probability is a product of.

use crate::runtime::{Counts, Fit, only_entry, window};
use crate::tables::{CodesRef, Tables};
use foldhash::HashMap;

/// The factor of a step that has no transition, or no emission.
pub const ONE: u32 = 0;

/// Numbers [`ONE`], then the edges, then the entries of each emission, then the mixtures.
pub struct Factors {
    first_entry: Vec<usize>,
    first_mixture: usize,
    /// What ambiguous symbols and short contexts emit with: an emission, and the entries that fit.
    mixtures: Vec<(usize, Fit)>,
    /// The factor of each emission and window of codes that has a mixture.
    mixture_of: HashMap<(usize, Vec<u32>), u32>,
}

impl Factors {
    pub fn new(tables: &Tables) -> Self {
        let mut next = 1 + tables.edges.len();
        let first_entry = (tables.emissions.iter())
            .map(|table| {
                next += table.probabilities.len();
                next - table.probabilities.len()
            })
            .collect();
        Self {
            first_entry,
            first_mixture: next,
            mixtures: Vec::new(),
            mixture_of: HashMap::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.first_mixture + self.mixtures.len()
    }

    pub fn of_edge(index: usize) -> u32 {
        1 + index as u32
    }

    /// The index of the edge that a factor stands for, if it stands for one.
    pub fn edge(transition: u32) -> Option<usize> {
        (transition as usize).checked_sub(1)
    }

    /// Gives the factor with which a node emits at a position.
    #[inline(always)]
    pub fn of_node(
        &mut self,
        tables: &Tables,
        node: u32,
        symbols: CodesRef,
    ) -> impl FnMut(usize) -> u32 {
        let emission = tables.nodes[node as usize].emission as usize;
        let table = &tables.emissions[emission];
        let first = self.first_entry[emission];
        #[inline(always)]
        move |at| match only_entry(&tables.alphabet, table, symbols, at) {
            Some(entry) => (first + entry) as u32,
            None => self.of_mixture(tables, emission, symbols, at),
        }
    }

    #[cold]
    fn of_mixture(&mut self, tables: &Tables, index: usize, symbols: CodesRef, at: usize) -> u32 {
        let (table, next) = (&tables.emissions[index], self.count() as u32);
        let codes = window(&tables.alphabet, table.order, table.side, symbols, at).collect();
        *(self.mixture_of.entry((index, codes))).or_insert_with_key(|(_, codes)| {
            let fit = Fit::new(&tables.alphabet, codes);
            self.mixtures.push((index, fit));
            next
        })
    }

    pub fn probabilities(&self, tables: &Tables) -> Vec<f64> {
        let mut all = Vec::with_capacity(self.count());
        all.push(1.0);
        all.extend(tables.edges.iter().map(|edge| edge.probability));
        (tables.emissions.iter()).for_each(|it| all.extend(&it.probabilities));
        let mixtures = self.mixtures.iter();
        all.extend(mixtures.map(|(emission, fit)| fit.probability(&tables.emissions[*emission])));
        all
    }

    /// Adds the uses of each factor to counts. A mixture's uses are shared among its entries.
    pub fn add_counts(&self, tables: &Tables, uses: &[f64], counts: &mut Counts) {
        (counts.numbers_mut().zip(&uses[1..])).for_each(|(count, uses)| *count += uses);
        for ((index, fit), &uses) in self.mixtures.iter().zip(&uses[self.first_mixture..]) {
            let table = &tables.emissions[*index];
            fit.share(table, uses, &mut counts.emissions[*index]);
        }
    }
}
