//! An algorithm's work on one short sequence, as a student would write it out.
//!
//! The tables are those of the model as it was written, with nothing optimized.

mod draw;
mod explanation;
mod print;
mod product;
mod question;
mod table;
mod words;

use super::canvas::shown;
use crate::analysis::number::{counted, from_ln, grouped};
use crate::analysis::trellis::Factors;
use crate::annotation::KnownPath;
use crate::api::Model;
use crate::compile;
use crate::error::Error;
use crate::runtime::{Engine, Evidence, Values};
use crate::tables::{Tables, TrackKind};
pub use explanation::Explanation;
use explanation::Work;
use product::Product;
use question::Question;
pub use question::{ExplainOptions, Method, Scale};
use table::Table;

const MOST_SYMBOLS: usize = 1000;
/// The most symbols times vertices and edges: a few seconds, and a few hundred megabytes.
const MOST_WORK: usize = 30_000_000;

impl Model {
    /// An algorithm's table for one short record, or the product of one path.
    pub fn explain<'a>(
        &self,
        record: impl Into<Evidence<'a>>,
        options: &ExplainOptions,
    ) -> Result<Explanation, Error> {
        let (record, model) = (record.into(), self.source_model()?);
        let pieces = self.run(&[record], 1.0, |engine, _| Ok(engine.pieces(record)))?;
        if pieces.iter().map(|piece| piece.len()).sum::<usize>() < record.len() {
            return Err(Error::Input(
                "the sequence has an assembly gap; choose a piece with --region, or read through it with --gap 0".into(),
            ));
        }
        // What compiles also unrolls, unless its unreachable states take it past a limit.
        let unrolled = compile::unroll(model);
        // A mask has a flag for each of the compiled nodes.
        let nodes = self.tables().nodes.len();
        let fits = |it: &&Tables| record.constraint.is_none() || it.nodes.len() == nodes;
        let tables = unrolled
            .as_deref()
            .ok()
            .filter(fits)
            .unwrap_or(self.tables());
        check_length(tables, record.len())?;
        let path = |text| known_path(tables, text, record.len());
        let path = options.path.as_deref().map(path).transpose()?;
        let ln_emissions = match record.values {
            Values::None => Vec::new(),
            _ => Engine::new(tables.clone()).ln_emissions(record),
        };
        let constraint = (path.as_ref().map(KnownPath::constraint)).or(record.constraint);
        let factors = Factors {
            tables,
            evidence: Evidence {
                constraint,
                ..record
            },
            ln_emissions: &ln_emissions,
        };
        Ok(explain(&Question {
            model,
            factors,
            options,
        }))
    }
}

fn check_length(tables: &Tables, length: usize) -> Result<(), Error> {
    let size = tables.end() as usize * (1 + tables.tracks.len()) + tables.edges.len() / 8;
    let most = MOST_SYMBOLS.min(MOST_WORK / size);
    if length <= most {
        return Ok(());
    }
    Err(Error::Input(format!(
        "the sequence has {} symbols, and with this model a table holds at most {}; \
         choose a part with --region, or use `hmmc plot`",
        grouped(length),
        grouped(most)
    )))
}

fn known_path(tables: &Tables, text: &str, length: usize) -> Result<KnownPath, Error> {
    let path =
        KnownPath::parse(tables, text).map_err(|cause| Error::Input(format!("--path: {cause}")))?;
    if path.len() != length {
        return Err(Error::Input(format!(
            "--path has {}, but the sequence has {}",
            counted(path.len(), "step"),
            counted(length, "symbol")
        )));
    }
    Ok(path)
}

fn explain(question: &Question) -> Explanation {
    let (options, forward) = (question.options, question.factors.forward());
    let wants_product = options.method.is_none() && options.path.is_some();
    let product = wants_product.then(|| Product::of(question, &forward));
    let (work, ln_p, mut notes) = match product.flatten() {
        Some(product) => (Work::Product(product), forward.ln_p, Vec::new()),
        None => {
            let usual = options
                .path
                .as_ref()
                .map_or(Method::Viterbi, |_| Method::Forward);
            let method = options.method.unwrap_or(usual);
            let (table, ln_p, notes) = Table::fill(question, method, &forward);
            (Work::Table(table), ln_p, notes)
        }
    };
    if (question.model.tracks.iter()).any(|track| track.kind == TrackKind::Real) {
        notes.push("The emission of a real number is a density, which can be above 1.".into());
    }
    let (death, mut conclusions) = (forward.death(), vec![result(options, &work, ln_p)]);
    conclusions.extend(death.map(|position| words::death(question, &forward, position)));
    let symbols = (0..question.len()).map(|position| question.observation(position));
    let name = shown(&question.model.name);
    Explanation {
        title: format!("{name}: {}", title(&work, options.scale)),
        symbols: [String::new()].into_iter().chain(symbols).collect(),
        observed: question.observed(),
        offset: options.offset,
        dies_at: death.map(|position| options.offset + position + 1),
        scale: options.scale,
        conclusions,
        work,
        ln_p,
        notes,
    }
}

fn title(work: &Work, scale: Scale) -> String {
    let subject = match work {
        Work::Product(_) => "the probability of one path",
        Work::Table(table) => match table.method {
            Method::Viterbi => "the Viterbi table",
            Method::Forward => "the forward table",
            Method::Backward => "the backward table",
            Method::Posterior => "the posterior table",
        },
    };
    match scale {
        Scale::Probability => subject.into(),
        _ => format!("{subject}, in {}", scale.logarithm().1),
    }
}

fn result(options: &ExplainOptions, work: &Work, ln_p: f64) -> String {
    let event = match work {
        Work::Product(_) => "sequence, path",
        Work::Table(table) if table.method == Method::Viterbi => "sequence, best path",
        Work::Table(_) if options.path.is_some() => "sequence, any path that fits",
        Work::Table(_) => "sequence",
    };
    let (scale, name) = options.scale.logarithm();
    let (p, logarithm) = (from_ln(ln_p), scale.text(ln_p));
    format!("P({event}) = {p}, {name} P = {logarithm}")
}
