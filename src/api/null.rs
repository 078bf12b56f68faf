//! The model that log-odds are measured against.

use super::progress::Watch;
use crate::error::Error;
use crate::runtime::{Engine, Evidence, NoPath};
use crate::tables::{Alphabet, Codes, CodesRef, Edge, Encoder, Node, State, Strand, Tables};
use std::borrow::Cow;
use std::sync::Arc;

#[derive(Clone)]
pub struct Null {
    engine: Engine,
    /// The null's code for each code of the model, or why it has none. Only if their alphabets differ.
    recoding: Option<Arc<[Result<u32, String>]>>,
}

impl Null {
    /// A model's own `null` statement, as an engine that `prepare` makes.
    pub fn own(model: &Tables, prepare: impl Fn(Tables) -> Engine) -> Option<Self> {
        let (engine, recoding) = (prepare(tables_of(model)?), None);
        Some(Self { engine, recoding })
    }

    /// Any other model that can read what `model` reads.
    pub fn new(model: &Tables, engine: Engine) -> Result<Self, Error> {
        let (ours, theirs) = (&model.alphabet, &engine.tables().alphabet);
        if engine.tables().tracks != model.tracks || ours.is_absent() != theirs.is_absent() {
            let cause = "--null: the two models must have the same tracks, in the same order";
            return Err(Error::Model(cause.into()));
        }
        let recoding = (ours != theirs).then(|| recoding(ours, theirs));
        let mut of_symbols = recoding.as_deref().into_iter().flatten().take(ours.size());
        match of_symbols.find_map(|code| code.clone().err()) {
            Some(lacking) => Err(Error::Model(lacking)),
            None => Ok(Self { engine, recoding }),
        }
    }

    /// Runs `score` on the null, with observations that are given in the model's codes.
    pub fn score_all(
        &self,
        given: &[Evidence],
        gap: usize,
        watch: &Watch,
        score: impl Fn(&Engine, &[Evidence]) -> Vec<f64>,
    ) -> Result<Vec<f64>, Error> {
        let recoded: Vec<Codes>;
        let mut records = Cow::Borrowed(given);
        if given.iter().any(|record| record.constraint.is_some()) {
            (records.to_mut().iter_mut()).for_each(|record| record.constraint = None);
        }
        if let Some(recoding) = &self.recoding {
            let recode = |record: &Evidence| self.recode(record.symbols, recoding);
            recoded = given.iter().map(recode).collect::<Result<_, _>>()?;
            (records.to_mut().iter_mut().zip(&recoded))
                .for_each(|(record, codes)| record.symbols = codes.view());
        }
        let engine = watch.attach(self.engine.clone().with_gap(gap));
        Ok(score(&engine, &records))
    }

    fn recode(&self, symbols: CodesRef, recoding: &[Result<u32, String>]) -> Result<Codes, Error> {
        let mut recoded = Codes::zeros(self.engine.tables().alphabet.code_count(), symbols.len());
        for (position, code) in symbols.iter().enumerate() {
            let code = recoding[code as usize].clone().map_err(Error::Input)?;
            recoded.set(position, code);
        }
        Ok(recoded)
    }
}

/// ln P of each record.
pub fn score_each(engine: &Engine, records: &[Evidence]) -> Vec<f64> {
    let outcomes = engine.score_all(records).into_iter();
    outcomes.map(ln_p_or_impossible).collect()
}

/// A record without a path has probability 0.
pub fn ln_p_or_impossible(outcome: Result<f64, NoPath>) -> f64 {
    outcome.unwrap_or(f64::NEG_INFINITY)
}

fn recoding(model: &Alphabet, null: &Alphabet) -> Arc<[Result<u32, String>]> {
    let encoder = Encoder::new(null);
    let recode = |code| match model.spell(code) {
        _ if code == model.any() => Ok(null.any()),
        symbol => (encoder.code(symbol)).ok_or_else(|| {
            format!("--null: `{symbol}` is in the model's alphabet, but not in the null model's")
        }),
    };
    (0..model.code_count() as u32).map(recode).collect()
}

/// A model's `null` statement as a model of one state. It scores what is observed, and not the length.
fn tables_of(model: &Tables) -> Option<Tables> {
    let into_state = |from| Edge {
        from,
        to: 0,
        probability: 1.0,
    };
    Some(Tables {
        emissions: vec![model.null.clone()?],
        name: "null".into(),
        alphabet: model.alphabet.clone(),
        tracks: model.tracks.clone(),
        labels: vec!["null".into()],
        states: vec![State {
            name: "null".into(),
            label: 0,
            strand: Strand::None,
        }],
        nodes: vec![Node {
            distributions: model.null_distributions.clone(),
            ..Node::new(0, 0)
        }],
        edges: vec![into_state(0), into_state(1)],
        distributions: model.distributions.clone(),
        ..Tables::default()
    })
}
