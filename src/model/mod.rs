//! The model as its source describes it: loops unrolled, names resolved, numbers evaluated.

mod evaluate;
pub mod names;
mod source;
mod spelling;
mod tied;
mod tracks;

pub use evaluate::{Doubts, Evaluation, NumberValue, RowValue, Values, evaluate, unroll_loops};
pub use source::*;
pub use spelling::Spelling;
pub use tied::{Binding, Tied, TiedRow, TiedTerm};
pub use tracks::{Assignment, Component, Distribution, Role, keyword_of, list_depth};
