//! Models, algorithms and results as pictures and as text to read.

mod axis;
mod canvas;
mod curves;
mod geometry;
mod number;
mod palette;
mod properties;

pub use canvas::Picture;
pub use curves::learning_curves;
pub use number::{percent, short};
pub use properties::{Properties, Stay};
