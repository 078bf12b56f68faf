//! The kernel that a model runs on, in words.

use super::Engine;
use super::kernel::graph::Direction;
use super::kernel::layout::{Layout, Transit};
use super::kernel::semiring::Semiring;
use super::kernel::vector::InstructionSet;

/// The kernel that a model runs on, and why.
#[derive(Clone, Debug)]
pub struct KernelChoice {
    /// Its name.
    pub kernel: String,
    /// What about the model decided it.
    pub reason: String,
    /// The instructions that it runs with on this processor.
    pub instructions: InstructionSet,
}

impl Engine {
    /// The kernel that scores this model.
    pub fn kernel_choice(&self) -> KernelChoice {
        let (kernel, reason) = match self.model.sum() {
            Some(kernel) => describe(kernel.layout(Direction::Forward)),
            None => describe(self.model.wide_sum().layout(Direction::Forward)),
        };
        let instructions = InstructionSet::of(self.model.level);
        KernelChoice {
            kernel: kernel.to_owned(),
            reason: reason.to_owned(),
            instructions,
        }
    }
}

fn describe<R: Semiring>(layout: &Layout<R>) -> (&'static str, &'static str) {
    match layout.transit {
        _ if R::WIDE => (
            "sparse, wide range",
            "some probabilities are so small that plain numbers could lose a state",
        ),
        _ if layout.unrolled > 0 => (
            "dense, unrolled",
            "at most 8 states and none silent, so the loops are unrolled",
        ),
        Transit::Dense(_) => ("dense", "over a third of all possible transitions exist"),
        Transit::Sparse(_) => (
            "sparse",
            "at most a third of all possible transitions exist",
        ),
    }
}
