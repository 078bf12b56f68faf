//! Learning a model's numbers from data, and writing them back into its source.
//!
//! Programs call [`Model::train`](crate::Model::train), which is built from these parts. A trainer
//! holds the model, and the data holds the sequences, which labels may constrain. Each pass over the
//! data gives the counts for one update.

mod adapt;
mod collapse;
mod conditional;
mod criteria;
mod curve;
mod data;
mod em_loop;
mod estimate;
mod folds;
mod identical;
mod layout;
mod mistakes;
mod offsets;
mod options;
mod order;
mod owner;
mod parameters;
mod plateau;
mod prior;
mod quasi_newton;
mod race;
mod root;
mod rows;
mod sample;
mod saved;
mod scales;
mod search;
mod seeds;
mod starts;
mod statistics;
mod trainer;
mod trellis;
mod update;
mod window;
mod write;

pub use criteria::Criteria;
pub use curve::{Curve, Ending, Step};
pub use options::{Method, PriorChoice, SavedFile, TrainOptions};
pub(crate) use {criteria::free_parameters, prior::Prior, trainer::Trained};

// These trust their input. They are public only for the tests and the benchmarks.
#[doc(hidden)]
pub use {
    data::{Counter, Data, Pass},
    saved::FORMAT_VERSION,
    trainer::Trainer,
};
