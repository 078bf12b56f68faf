//! Each node's emission factor at each step, as the kernel takes them.

use crate::runtime::kernel::graph::Direction;
use crate::vector::cell::Cell;
use crate::vector::{LANES, LaneSet, Lanes};
use fearless_simd::{Simd, prelude::*, u64x8};

/// The factors at some positions, and the order in which steps read them.
#[derive(Clone, Copy)]
pub struct Factors<'a, C> {
    pub table: FactorTable<'a, C>,
    /// The position of the first step.
    first: usize,
    /// 1 going forward, and −1 going backward.
    stride: isize,
}

#[derive(Clone, Copy)]
pub enum FactorTable<'a, C> {
    /// Each node has a factor for each of a few codes, and one permute picks them.
    Picked {
        by_code: &'a [C],
        /// A lane of a cell holds the codes of eight positions, a byte each.
        codes: &'a [Lanes; LANES],
    },
    /// A row of `width` cells for each position.
    Rows {
        rows: &'a [C],
        width: usize,
        cell_of_node: &'a [u32],
    },
}

/// What was left out of the factors of some steps.
#[derive(Clone, Copy, Default)]
pub struct Remainder {
    /// For each lane, the logarithm of the product of what each position's factors were divided by.
    pub ln_scales: Option<Lanes>,
    /// The lanes with a factor that the semiring cannot hold.
    pub out_of_range: LaneSet,
}

/// Each node's factor at one step.
#[derive(Clone, Copy)]
pub enum StepFactors<'a, C, S: Simd> {
    Picked {
        by_code: &'a [C],
        codes: u64x8<S>,
    },
    Row {
        row: &'a [C],
        cell_of_node: &'a [u32],
    },
}

impl<'a, C: Cell> Factors<'a, C> {
    /// For steps that read all of some positions, in a direction.
    pub fn of_tile(table: FactorTable<'a, C>, steps: usize, direction: Direction) -> Self {
        match direction {
            Direction::Forward => Self {
                table,
                first: 0,
                stride: 1,
            },
            Direction::Backward => Self::falling(table, steps - 1),
        }
    }

    /// For steps that read the positions from `first` down.
    pub fn falling(table: FactorTable<'a, C>, first: usize) -> Self {
        Self {
            table,
            first,
            stride: -1,
        }
    }

    /// The factors after some steps.
    #[inline(always)]
    pub fn skip(self, steps: usize) -> Self {
        Self {
            first: self.first.wrapping_add_signed(steps as isize * self.stride),
            ..self
        }
    }

    #[inline(always)]
    pub fn at<S: Simd>(self, simd: S, step: usize) -> StepFactors<'a, C, S> {
        let position = self.skip(step).first;
        match self.table {
            FactorTable::Picked { by_code, codes } => {
                let eight = codes[position / LANES % LANES].load(simd).to_bits();
                StepFactors::Picked {
                    by_code,
                    codes: eight >> (position % LANES * 8) as u32,
                }
            }
            FactorTable::Rows {
                rows,
                width,
                cell_of_node,
            } => StepFactors::Row {
                row: &rows[position * width..][..width],
                cell_of_node,
            },
        }
    }
}

impl<C: Cell, S: Simd> StepFactors<'_, C, S> {
    #[inline(always)]
    pub fn of(self, simd: S, node: usize) -> C::Vector<S> {
        match self {
            Self::Picked { by_code, codes } => by_code[node].pick_code(codes),
            Self::Row { row, cell_of_node } => row[cell_of_node[node] as usize].load(simd),
        }
    }
}
