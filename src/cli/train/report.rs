//! What `hmmc train` says on standard error.

use crate::Setting;
use crate::annotation::labels::Tally;
use crate::api::{Choice, Criteria, TrainEvent};
use crate::cli::output::Output;
use crate::cli::{Failure, progress, terminal};
use crate::train::{Curve, Ending};
use itertools::Itertools;

const CONDITIONAL: &str = "ln P(labels | sequence)";

/// The log of one run.
#[derive(Default)]
pub struct Log {
    /// Whether `--iterations` was given.
    shows_every_step: bool,
    /// The positions in a pass.
    symbols: usize,
    has_named_sample: bool,
    /// The number and the ln P of the latest step that has a line.
    last_shown: Option<(usize, f64)>,
}

impl Log {
    pub fn new(shows_every_step: bool) -> Self {
        Self {
            shows_every_step,
            ..Self::default()
        }
    }

    pub fn event(&mut self, event: TrainEvent) {
        let next_step = match event {
            TrainEvent::Ready { symbols, tally } => {
                self.symbols = symbols;
                tally.iter().for_each(terminal::note);
                0
            }
            TrainEvent::Warning(warning) => return terminal::warning(warning),
            TrainEvent::Step {
                start,
                starts,
                curve,
            } => {
                if starts == 1 {
                    self.step(curve, "ln P");
                } else if curve.ending.is_some() {
                    if curve.symbols < self.symbols
                        && !std::mem::replace(&mut self.has_named_sample, true)
                    {
                        terminal::note(format!(
                            "The starts are compared on a sample of {} positions.",
                            curve.symbols
                        ));
                    }
                    let (number, ln_p, outcome) = (start + 1, curve.last().ln_p, outcome(curve));
                    terminal::note(format!("start {number:<2}  ln P = {ln_p:.6}  {outcome}"));
                }
                curve.updates() + 1
            }
            TrainEvent::Best {
                start,
                starts,
                curve,
            } => {
                if starts > 1 {
                    terminal::note(format!("The best is start {}.", start + 1));
                }
                return self.ending("Training", curve, "ln P");
            }
            TrainEvent::Conditional { symbols, curve } => {
                self.symbols = symbols;
                self.step(curve, CONDITIONAL);
                if curve.ending.is_some() {
                    return self.ending("Conditional training", curve, CONDITIONAL);
                }
                curve.updates() + 1
            }
        };
        progress::start(self.symbols as u64);
        progress::set_message(&format!("step {next_step}"));
    }

    /// Shows the steps 0 to 10, 20 to 100 by tens and so on, and the last.
    fn step(&mut self, curve: &Curve, figure: &str) {
        let (number, ln_p) = (curve.updates(), curve.last().ln_p);
        let is_round = number.is_multiple_of(10_usize.pow(number.max(1).ilog10()));
        let before = self.last_shown.filter(|_| number > 0);
        // A start may report its last step twice.
        let is_new = self.last_shown != Some((number, ln_p));
        if is_new && (self.shows_every_step || is_round || curve.ending.is_some()) {
            let gain = before.map_or(String::new(), |it| format!("  gain {:.2e}", ln_p - it.1));
            terminal::note(format!("step {number:<3}  {figure} = {ln_p:.6}{gain}"));
            self.last_shown = Some((number, ln_p));
        }
    }

    fn ending(&self, training: &str, curve: &Curve, figure: &str) {
        progress::finish();
        let is_capped = curve.ending == Some(Ending::Cap) && self.shows_every_step;
        let flag = if is_capped { " (--iterations)" } else { "" };
        let (outcome, ln_p) = (outcome(curve), curve.last().ln_p);
        terminal::note(format!("{training} {outcome}{flag}: {figure} = {ln_p:.6}"));
    }
}

pub fn criteria(criteria: Criteria) {
    let (ln_p, parameters) = (criteria.ln_p, criteria.parameters);
    let (aic, bic) = (criteria.aic(), criteria.bic());
    terminal::note(format!(
        "The model has ln P = {ln_p:.6} with {parameters} free parameters: AIC = {aic:.3}, BIC = {bic:.3}"
    ));
}

/// Of the log of one of several models, only the warnings and the end.
pub fn candidate(settings: &[Setting], event: TrainEvent) {
    match event {
        TrainEvent::Warning(warning) => {
            terminal::warning(format!("{}: {warning}", named(settings)))
        }
        TrainEvent::Best { curve, .. } => {
            terminal::note(format!("{}: {}", named(settings), outcome(curve)))
        }
        _ => {}
    }
}

/// Prints the table of a choice: to standard output if the model does not go there.
pub fn choice(choice: &Choice, has_output: bool) -> Result<(), Failure> {
    for (settings, outcome) in &choice.candidates {
        if let Err(error) = outcome {
            terminal::warning(format!("{}: {error}", named(settings)));
        }
    }
    match has_output {
        true => Output::create(None, [])?.finish_with(choice.table())?,
        false => terminal::note(choice.table().trim_end()),
    }
    let best = named(&choice.candidates[choice.best].0);
    terminal::note(format!("The best by BIC is {best}."));
    Ok(())
}

fn named(settings: &[Setting]) -> String {
    let setting = |it: &Setting| format!("{}={}", it.name, it.value);
    settings.iter().map(setting).join(", ")
}

fn outcome(curve: &Curve) -> String {
    let plural = if curve.updates() == 1 { "" } else { "s" };
    let updates = format!("{} update{plural}", curve.updates());
    match curve.ending {
        Some(Ending::Converged) => format!("converged after {updates}"),
        Some(Ending::Dropped) => format!("was dropped after {updates}"),
        Some(Ending::Collapsed) => format!("collapsed after {updates}"),
        _ => format!("hit the cap of {updates}"),
    }
}

/// The outcome of a pass that no step follows.
pub fn pass(ln_p: f64, symbols: u64, tally: Option<&Tally>) {
    tally.iter().for_each(terminal::note);
    (tally.iter().flat_map(|tally| tally.warnings())).for_each(terminal::warning);
    terminal::note(match ln_p.is_nan() {
        true => format!(
            "The model has bare families, so this round only takes their first numbers from {symbols} positions."
        ),
        false => format!("ln P = {ln_p:.6} over {symbols} symbols"),
    });
}
