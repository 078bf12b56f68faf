//! Adapting a model to the records that it is about to decode.

use super::model::Model;
use super::train::numbered;
use crate::annotation::Sequence;
use crate::error::Error;
use crate::train::TrainOptions;

/// Ordinary training gets about this many positions at most, in windows of this size.
const MOST_POSITIONS: usize = 1 << 26;
const WINDOW: usize = 1 << 18;

impl Model {
    /// This model with numbers that are learned from some records, as `hmmc decode --train` does it.
    ///
    /// It needs no labels and has no options. A small model is trained as by [`train`](Self::train).
    /// A model with large tables, such as a gene finder, gets a quicker method that stays nearer to
    /// its own numbers. Of a very large input, only a sample is used.
    pub fn adapt<'a>(
        &self,
        records: impl IntoIterator<Item = impl Into<Sequence<'a>>>,
    ) -> Result<Self, Error> {
        let (mut numbers, mut options) = (Vec::new(), TrainOptions::default());
        let sequences = numbered(records, &mut numbers);
        if sequences.iter().all(|it| it.evidence.is_empty()) {
            return Ok(self.clone());
        }
        self.watch(1.0, |watch| {
            let (trainer, mut data, _) = self.prepare_training(&sequences, &mut options, watch)?;
            let model = if trainer.can_adapt(&data) {
                trainer.adapt(&data)
            } else {
                if data.symbols() > MOST_POSITIONS && !data.has_labels() {
                    let size = if self.tables().has_end {
                        usize::MAX
                    } else {
                        WINDOW
                    };
                    data = data.part(MOST_POSITIONS, size);
                }
                let first = self.first_pass(&trainer, &data, options.method)?;
                trainer.train(&data, &first, &options, |_, _, _| {})?.model
            };
            Ok(self.with_model_of(self.rewritten(&trainer, &model)?.0))
        })
    }
}
