//! Comparing two sets of paths position by position.
//!
//! Paths may change their name at every position, and a feature for each run would then take a
//! hundred times their memory. So only an *outline* of each goes through the steps that decide what
//! is compared, and the counts come from the paths themselves.

use super::levels::{Agreement, Level};
use super::names::is_whole_gene;
use crate::annotation::spans::{self, Span};
use crate::annotation::{Annotation, CDS, Feature, Format, Paths};
use foldhash::HashMap;

/// What a position has if it is unlabelled, or is not compared.
const NO_NAME: usize = usize::MAX;

/// The counts for each name.
pub struct Counts {
    by_name: HashMap<String, [Agreement; 4]>,
    /// Whether most true runs are one position long.
    pub is_of_tags: bool,
}

/// If both files are paths without genes, returns those and leaves their outlines in their place.
pub fn take_paths(files: [&mut Annotation; 2]) -> Option<[Paths; 2]> {
    let is_of_genes = |(_, name): (usize, &str)| name == CDS || is_whole_gene(name);
    let is_plain = |file: &&mut Annotation| {
        file.format == Format::Path
            && file.records.is_empty()
            && !file.paths.used_names().any(is_of_genes)
    };
    files.iter().all(is_plain).then(|| {
        files.map(|file| {
            let outline = outline(&file.paths);
            std::mem::replace(&mut file.paths, outline)
        })
    })
}

/// Paths with the same labelled positions, and the same names in the same order of first
/// appearance. Each position has the name that appeared last, so there are few runs.
fn outline(paths: &Paths) -> Paths {
    // The first name is the empty one, which a new `Paths` brings itself.
    let names = paths.names();
    let mut outline = Paths::new(&names[1..]);
    let mut is_seen = vec![false; names.len()];
    let mut latest = 0;
    for record in 0..paths.len() {
        let steps = paths.steps(record).iter().map(|step| {
            if names[step as usize].is_empty() {
                return Paths::UNLABELLED;
            }
            if !std::mem::replace(&mut is_seen[step as usize], true) {
                latest = step - 1;
            }
            latest
        });
        outline.push(paths.title(record), steps);
    }
    outline
}

impl Counts {
    /// Counts the positions that are left in the `outlines`. For each of their records, `sources`
    /// has the index of each side's path, and `starts` the place where that begins.
    pub fn new(
        paths: &[Paths; 2],
        outlines: [&Annotation; 2],
        sources: &[[Option<usize>; 2]],
        starts: &[[usize; 2]],
    ) -> Self {
        // A name has one number on both sides.
        let mut numbers = HashMap::default();
        let number_of_step = paths.each_ref().map(|paths| {
            Vec::from_iter(paths.names().iter().map(|name| {
                let next = numbers.len();
                *numbers.entry(name.clone()).or_insert(next)
            }))
        });
        let mut counts = vec![[Agreement::default(); 4]; numbers.len()];
        let (mut true_runs, mut true_singles) = (0, 0);
        for (record, (sources, starts)) in sources.iter().zip(starts).enumerate() {
            let features = outlines.map(|outline| &outline.records[record].features);
            let whole = spans::extent(features.into_iter().flatten().map(Feature::extent))
                .unwrap_or_default();
            let names = [0, 1].map(|side| {
                let mut names = vec![NO_NAME; whole.len()];
                if let Some(steps) = sources[side].map(|it| paths[side].steps(it)) {
                    for place in features[side]
                        .iter()
                        .flat_map(|it| &it.spans)
                        .flat_map(Span::clone)
                    {
                        let step = steps.get(place - starts[side]);
                        names[place - whole.start] = number_of_step[side][step as usize];
                    }
                }
                names
            });
            for (side, own) in names.iter().enumerate() {
                for (name, run) in runs(own) {
                    true_runs += side;
                    true_singles += side * usize::from(run.len() == 1);
                    let levels = judge_run(name, run, &names[1 - side]);
                    for (agreement, (shared, all)) in counts[name].iter_mut().zip(levels) {
                        agreement.add(side == 1, shared, all);
                    }
                }
            }
        }
        Self {
            by_name: numbers.into_iter().map(|it| (it.0, counts[it.1])).collect(),
            is_of_tags: 2 * true_singles > true_runs,
        }
    }

    /// The agreement on a name at each of [`Level::ALL`].
    pub fn of(&self, name: &str) -> [Agreement; 4] {
        self.by_name.get(name).copied().unwrap_or_default()
    }
}

/// Each run of a name.
fn runs(names: &[usize]) -> impl Iterator<Item = (usize, Span)> {
    let mut end = 0;
    let all = names.chunk_by(usize::eq).map(move |run| {
        end += run.len();
        (run[0], end - run.len()..end)
    });
    all.filter(|&(name, _)| name != NO_NAME)
}

/// For each of [`Level::ALL`], how many of a run's things the `other` side has, and how many there are.
fn judge_run(name: usize, run: Span, other: &[usize]) -> [(usize, usize); 4] {
    let shared = other[run.clone()].iter().filter(|&&it| it == name).count();
    let has_name = |position: usize| other.get(position) == Some(&name);
    let is_exact =
        shared == run.len() && !has_name(run.start.wrapping_sub(1)) && !has_name(run.end);
    Level::ALL.map(|level| match level {
        Level::Base => (shared, run.len()),
        Level::Overlap => (usize::from(shared > 0), 1),
        Level::Exact => (usize::from(is_exact), 1),
        // Paths have no strands, and so no 3′ ends.
        Level::ThreePrimeEnd | Level::Accuracy => (0, 0),
    })
}
