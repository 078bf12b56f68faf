//! Checking on a sample of labelled data whether training made decoding worse.

use super::data::Data;
use super::estimate::Estimate;
use super::options::Method;
use super::trainer::Trainer;
use crate::error::Error;
use crate::model::SourceModel;
use crate::tables::Tables;

/// The most work in decoding a sample of labelled data, which is some milliseconds.
const CHECK_WORK: usize = 1 << 24;

impl Trainer {
    /// How many positions of labelled data [`regression`](Self::regression) or conditional training uses.
    pub(crate) fn sample_size(&self, data: &Data, method: Method) -> usize {
        let edges = self.tables().edges.len();
        match method {
            Method::Conditional => super::conditional::sample_size(edges),
            _ => (data.symbols() / 4).max(1 << 18).min(CHECK_WORK / edges),
        }
    }

    /// A warning, if the `trained` model labels the sample of `data` worse than the first one did.
    pub(crate) fn regression(
        &self,
        data: &Data,
        trained: &SourceModel,
    ) -> Result<Option<String>, Error> {
        let symbols = data.sample_size();
        if symbols == 0 {
            return Ok(None);
        }
        let trained = Estimate::new(trained.clone(), &self.start.layout)?;
        let [before, after] = [self.tables(), trained.tables()].map(|it| mistakes(data, it));
        // A small rise may be chance.
        Ok((after > before + before / 5 + 20).then(|| {
            format!(
                "training made the model worse at its own labels: of {symbols} positions, decoding now \
                 gets {after} wrong, and got {before} wrong before; `--method conditional` trains a \
                 model to get its labels right"
            )
        }))
    }
}

/// How many positions of the sample the best path gives a node that their label does not allow.
fn mistakes(data: &Data, tables: &Tables) -> usize {
    let windows = || data.sample.batches.iter().flatten();
    let records = Vec::from_iter(windows().map(|it| it.record(data.sequences, None)));
    let mut mistakes = 0;
    for (window, path) in windows().zip(data.engine(tables).viterbi_unscored(&records)) {
        let (Ok(path), mut start) = (path, 0) else {
            continue;
        };
        for run in &window.runs {
            let nodes = path.nodes.view().slice(start..run.end);
            let allowed = &data.sets[run.set as usize];
            mistakes += nodes.iter().filter(|&node| !allowed[node as usize]).count();
            start = run.end;
        }
    }
    mistakes
}
