//! What each panel of a plot stands for.

use crate::render::palette::{Color, Palette, family, has_families};
use crate::runtime::segments::{Columns, Report, Reporting, Segmenter};
use crate::tables::{Strand, Tables};
use itertools::Itertools;
use std::collections::HashMap;

/// Past this many, a panel stands for a family of names; and if those are too many, the rest go.
const MOST_PANELS: usize = 12;

pub struct Panel {
    pub name: String,
    /// A feature has a panel for each strand.
    pub strand: Strand,
    pub color: Color,
}

pub struct Panels {
    pub list: Vec<Panel>,
    /// The names of those that there is no room for.
    pub left_out: Vec<String>,
    /// The columns of the posterior, with a sum for each panel.
    pub columns: Columns,
    /// The panels of each of [`Segmenter::names`].
    by_name: Vec<Vec<usize>>,
    /// What an annotation may call each of those names.
    aliases: HashMap<String, usize>,
}

impl Panels {
    pub fn new(tables: &Tables, reporting: &Reporting) -> Self {
        let (segmenter, kept) = (reporting.segmenter(), &reporting.filter.names);
        let (names, report) = (segmenter.names(), segmenter.report());
        let is_whole = kept.iter().all(|&is_kept| is_kept);
        let is_pooled = is_whole && names.len() > MOST_PANELS && has_families(names);
        let palette = Palette::new(&tables.labels);
        let mut list = Vec::new();
        let mut numbers = HashMap::new();
        let mut by_name = vec![Vec::new(); names.len()];
        for name in (0..names.len()).filter(|&name| kept[name]) {
            let title = match is_pooled {
                true => family(names[name]),
                false => names[name].to_owned(),
            };
            for strand in strands(tables, report, name) {
                let color = match report {
                    Report::Labels => palette.of(names[name]),
                    Report::States => {
                        palette.of(&tables.labels[tables.states[name].label as usize])
                    }
                    _ => Color::numbered(list.len()),
                };
                let number = *numbers.entry((title.clone(), strand)).or_insert(list.len());
                by_name[name].push(number);
                if number == list.len() {
                    let name = title.clone();
                    list.push(Panel {
                        name,
                        strand,
                        color,
                    });
                }
            }
        }
        let count = if is_whole {
            MOST_PANELS.min(list.len())
        } else {
            list.len()
        };
        let left_out = list
            .drain(count..)
            .map(|panel| panel.name)
            .dedup()
            .collect();
        (by_name.iter_mut()).for_each(|panels| panels.retain(|&panel| panel < list.len()));
        let panel = |(name, strand)| panel_of(&list, &by_name[name as usize], strand);
        Self {
            left_out,
            columns: Columns::new(segmenter, list.len(), panel),
            list,
            by_name,
            aliases: aliases(tables, segmenter),
        }
    }

    /// The panel of one of [`Segmenter::names`] on a strand.
    pub fn of_name(&self, name: usize, strand: Strand) -> Option<usize> {
        panel_of(&self.list, &self.by_name[name], strand)
    }

    /// The panel of an annotation's interval. A plot of one panel takes those that have no name.
    pub fn of_interval(&self, name: &str, strand: Strand) -> Option<usize> {
        match self.aliases.get(name) {
            Some(&name) => self.of_name(name, strand),
            None => (name.is_empty() && self.list.len() == 1).then_some(0),
        }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.aliases.contains_key(name)
    }
}

/// The first of some panels that shows a strand.
fn panel_of(list: &[Panel], panels: &[usize], strand: Strand) -> Option<usize> {
    let fits = |shown| shown == Strand::None || strand == Strand::None || shown == strand;
    (panels.iter().copied()).find(|&panel| fits(list[panel].strand))
}

fn strands(tables: &Tables, report: Report, name: usize) -> Vec<Strand> {
    let layers = tables.features.layers.iter();
    let own = layers.filter(|layer| layer.kind as usize == name);
    match report {
        Report::Features => own.map(|layer| layer.strand).sorted().dedup().collect(),
        _ => vec![Strand::None],
    }
}

/// Each name, and in a plot of labels each state too, since a file of paths names states.
fn aliases(tables: &Tables, segmenter: &Segmenter) -> HashMap<String, usize> {
    let states = (tables.states.iter()).filter(|_| segmenter.report() == Report::Labels);
    let states = states.map(|state| (state.name.clone(), state.label as usize));
    let names = segmenter.names().iter().map(|&name| name.to_owned());
    states.chain(names.zip(0..)).collect()
}
