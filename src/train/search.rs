//! Training from one start or several.

use super::curve::{Curve, default_tolerance};
use super::data::{Data, Pass};
use super::em_loop::{EmLoop, Job};
use super::layout::Layout;
use super::options::{Method, PriorChoice, TrainOptions};
use super::order::in_order;
use super::owner::Owner;
use super::plateau::unparted_states;
use super::race::{Finish, Report, race};
use super::rows::Rows;
use super::starts::{Starts, still_identical};
use super::statistics::Statistics;
use super::trainer::{Trained, Trainer};
use crate::error::Error;
use crate::families::Family;
use crate::model::{Role, SourceModel};
use itertools::Itertools;
use std::collections::HashSet;
use std::sync::Arc;

/// How many random starts identical states get.
const RANDOM_STARTS: usize = 11;

/// The updates before the first of those are dropped. There are more while all the starts together
/// take less work (symbols × edges) than `CHEAP_ROUND`, which is about a second.
const FIRST_ROUND: usize = 15;
const CHEAP_ROUND: usize = 1 << 28;

/// On much data, those starts are compared on a sample: this share of the positions, between two
/// limits, and no fewer than this many for each free parameter. It is taken at this many places.
const SAMPLE_SHARE: usize = 16;
const SAMPLE_POSITIONS: [usize; 2] = [1 << 16, 1 << 22];
const POSITIONS_A_PARAMETER: usize = 300;
const SAMPLE_PLACES: usize = 128;

impl Trainer {
    /// Trains from each start, given the `first` pass with [`tables`](Self::tables). After every
    /// step, `report` is told the start's number, the number of starts, and the start's curve.
    pub fn train(
        &self,
        data: &Data,
        first: &Pass,
        options: &TrainOptions,
        mut report: impl FnMut(usize, usize, &Curve),
    ) -> Result<Trained, Error> {
        let statistics = Statistics::new(&self.start, &first.counts);
        let prior = self.prior(&options.prior, &statistics)?;
        let tolerance = || default_tolerance(self.parameters());
        let job = Job {
            data,
            options,
            prior: &prior,
            tolerance: options.tolerance.unwrap_or_else(tolerance),
        };
        let mut identical = self.identical_states(data);
        if data.sets.is_empty() {
            self.add_bare_states(&mut identical);
        }
        self.add_mixtures_of_twins(&mut identical);
        identical.retain(|_| options.iterations != Some(0));
        let mut run = |identical: &[_]| self.run(&job, first, &statistics, identical, &mut report);
        let (mut finish, mut separated) = run(&identical)?;
        // By the best path alone, even states that differ well seem to explain nothing.
        let may_restart = options.restarts.or(options.iterations).is_none();
        if identical.is_empty() && may_restart && options.method != Method::Viterbi {
            identical = unparted_states(&finish.winner);
            if !identical.is_empty() {
                (finish, separated) = run(&identical)?;
            }
        }
        let (layout, winner) = (&self.start.layout, &finish.winner);
        let mut model = winner.estimate.model.clone();
        let mut without_data = self.states_without_data(&winner.pass);
        if start_count(options, &identical) > 1
            && let Some(values) = in_order(layout, &self.sketch.model, &model, &identical)
        {
            layout.write(&mut model, &values);
            // These states may have changed places.
            let moved = self.names(&identical.concat());
            without_data.retain(|state| !moved.contains(state));
        }
        wrap_angles(layout, &mut model);
        let ln_p = match options.method {
            Method::Viterbi => data.ln_p(winner.estimate.tables(), Method::BaumWelch)?,
            _ => winner.curve.last().ln_p,
        };
        Ok(Trained {
            model,
            ln_p,
            separated,
            without_data,
            curves: finish.curves,
            best: finish.best,
            prior: prior.clone(),
        })
    }

    /// Adds the states with a bare family, as one group, to the groups that start out identical.
    fn add_bare_states(&self, identical: &mut Vec<Vec<usize>>) {
        let model = &self.sketch.model;
        let is_bare =
            |owner| matches!(owner, Owner::Weights(at) if model.distributions[at].is_bare());
        let has_bare = |&state: &usize| Owner::all_of(model, state).any(is_bare);
        let bare = Vec::from_iter((0..model.states.len()).filter(has_bare));
        identical.retain(|group| !bare.contains(&group[0]));
        identical.extend((!bare.is_empty() && model.states.len() > 1).then_some(bare));
    }

    /// Adds each state whose mixture has two members alike, since updates would keep them so.
    fn add_mixtures_of_twins(&self, identical: &mut Vec<Vec<usize>>) {
        let model = &self.sketch.model;
        let has_twins = |owner| {
            let Owner::Weights(index) = owner else {
                return false;
            };
            let members = &model.distributions[index].components;
            members.iter().array_combinations().any(|[one, other]| {
                (one.family, &one.parameters) == (other.family, &other.parameters)
                    && one.roles.contains(&Role::Free)
                    && !one.parameters.is_empty()
            })
        };
        let states = (0..model.states.len()).filter(|&it| Owner::all_of(model, it).any(has_twins));
        let grouped: HashSet<usize> = identical.iter().flatten().copied().collect();
        identical.extend(states.filter(|it| !grouped.contains(it)).map(|it| vec![it]));
    }

    /// Runs the starts that the options and the `identical` states call for. It also returns the
    /// states that were given random differences.
    fn run<'a>(
        &self,
        job: &'a Job,
        first: &Pass,
        statistics: &Statistics,
        identical: &[Vec<usize>],
        report: &mut Report,
    ) -> Result<(Finish<'a>, Vec<String>), Error> {
        let Job { data, options, .. } = job;
        let centre = match identical.is_empty() {
            true => self.start.clone(),
            false => self.improved(statistics, first, job.prior)?,
        };
        let count = start_count(options, identical);
        let still = still_identical(&centre, identical);
        // Start 0 is the model itself. It is skipped if updates alone would leave states identical.
        let skipped = usize::from(!still.is_empty());
        let needs_rows = count > 1 && !centre.layout.members.is_empty();
        let starts = Starts {
            centre: &centre,
            statistics,
            identical: if count > 1 { identical.concat() } else { still },
            options,
            seeds: needs_rows.then(|| self.seeds(Rows::new(&centre.model, data.sequences))),
            guards: &self.guards,
        };
        let random = |index: usize| {
            let number = Some(skipped + index).filter(|&number| number > 0)?;
            starts.perturbed(number).map(Arc::new)
        };
        let drops_starts = count > 1 && options.restarts.is_none();
        let finish = if let Some(sample) = drops_starts.then(|| self.part_of(data)).flatten() {
            let on_sample = Job {
                data: &sample,
                // Without a prior, what the sample lacks would become impossible.
                prior: &self.prior(&PriorChoice::Default, statistics)?,
                // The peaks need only be told apart.
                tolerance: 0.01 * self.parameters() as f64,
                options,
            };
            let estimate = |index| random(index).unwrap_or_else(|| self.start.clone());
            let start = |index| EmLoop::new(&on_sample, estimate(index), None);
            let best = race(count, Some(FIRST_ROUND), start, report)?
                .winner
                .estimate;
            race(1, None, |_| EmLoop::new(job, best.clone(), None), report)?
        } else {
            let work = (data.symbols() + 1000).saturating_mul(self.tables().edges.len());
            let round = drops_starts.then(|| FIRST_ROUND.max(CHEAP_ROUND / count / work));
            let start = |index| match random(index) {
                Some(estimate) => EmLoop::new(job, estimate, None),
                None => EmLoop::new(job, self.start.clone(), Some(first)),
            };
            race(count, round, start, report)?
        };
        let is_worth_a_note = !centre.layout.has_bare();
        let separated = is_worth_a_note.then(|| self.names(&starts.identical));
        Ok((finish, separated.unwrap_or_default()))
    }

    /// The sample to compare the starts on, if less than all the data will do.
    fn part_of<'d>(&self, data: &Data<'d>) -> Option<Data<'d>> {
        let [fewest, most] = SAMPLE_POSITIONS;
        let size = (data.symbols() / SAMPLE_SHARE).clamp(fewest, most);
        let size = size.max(POSITIONS_A_PARAMETER * self.parameters());
        (2 * size < data.symbols() && !data.has_labels())
            .then(|| data.part(size, size.div_ceil(SAMPLE_PLACES)))
    }
}

fn start_count(options: &TrainOptions, identical: &[Vec<usize>]) -> usize {
    let needs_more = !identical.is_empty() && options.iterations.is_none();
    1 + (options.restarts).unwrap_or(if needs_more { RANDOM_STARTS } else { 0 })
}

/// Brings the learned mean of each angle between −π and π.
fn wrap_angles(layout: &Layout, model: &mut SourceModel) {
    for member in &layout.members {
        if member.family == Family::VonMises && member.parameters[0].role == Role::Free {
            let components = &mut model.distributions[member.distribution].components;
            let mean = &mut components[member.component].parameters[0];
            *mean = libm::remainder(*mean, std::f64::consts::TAU);
        }
    }
}
