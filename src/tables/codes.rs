//! Lists of small numbers, such as a sequence or a path, in the narrowest type that holds them.

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// An owned list of symbol codes or nodes: one byte each wherever that is enough.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Codes {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
}

/// A borrowed [`Codes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodesRef<'a> {
    U8(&'a [u8]),
    U16(&'a [u16]),
    U32(&'a [u32]),
}

/// Evaluates `$body` with `$list` bound to the list inside a `Codes` or `CodesRef`.
macro_rules! each_width {
    ($type:ident, $codes:expr, $list:ident => $body:expr) => {
        match $codes {
            $type::U8($list) => $body,
            $type::U16($list) => $body,
            #[allow(clippy::useless_conversion, clippy::unnecessary_cast)]
            $type::U32($list) => $body,
        }
    };
}
pub(crate) use each_width;

impl Codes {
    /// `length` zeros, in a list that can hold every value below `limit`.
    pub fn zeros(limit: usize, length: usize) -> Self {
        match limit {
            0..=0x100 => Self::U8(vec![0; length]),
            0x101..=0x1_0000 => Self::U16(vec![0; length]),
            _ => Self::U32(vec![0; length]),
        }
    }

    /// Collects values that are all below `limit`.
    pub fn collect(limit: usize, values: impl IntoIterator<Item = u32>) -> Self {
        let mut codes = Self::zeros(limit, 0);
        codes.extend(values);
        codes
    }

    pub fn extend(&mut self, values: impl IntoIterator<Item = u32>) {
        let values = values.into_iter();
        match self {
            Self::U8(list) => list.extend(values.map(|value| value as u8)),
            Self::U16(list) => list.extend(values.map(|value| value as u16)),
            Self::U32(list) => list.extend(values),
        }
    }

    /// Appends values that are all below this list's limit.
    pub fn append(&mut self, more: CodesRef) {
        each_width!(Self, self, list => each_width!(CodesRef, more, more => {
            let start = list.len();
            list.resize(start + more.len(), 0);
            list[start..].iter_mut().zip(more).for_each(|(slot, &value)| *slot = value as _);
        }));
    }

    pub fn set(&mut self, index: usize, value: u32) {
        each_width!(Self, self, list => list[index] = value as _);
    }

    pub fn view(&self) -> CodesRef<'_> {
        match self {
            Self::U8(list) => CodesRef::U8(list),
            Self::U16(list) => CodesRef::U16(list),
            Self::U32(list) => CodesRef::U32(list),
        }
    }

    pub fn len(&self) -> usize {
        self.view().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<'a> CodesRef<'a> {
    pub fn len(self) -> usize {
        each_width!(Self, self, list => list.len())
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(self, index: usize) -> u32 {
        each_width!(Self, self, list => list[index].into())
    }

    /// The highest code, or 0 if there is none.
    pub(crate) fn highest(self) -> u32 {
        // A loop that never stops early becomes vector code.
        each_width!(Self, self, list => list.iter().fold(0, |top, &code| code.max(top)).into())
    }

    pub fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::U8(list) => Self::U8(&list[range]),
            Self::U16(list) => Self::U16(&list[range]),
            Self::U32(list) => Self::U32(&list[range]),
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + 'a {
        (0..self.len()).map(move |index| self.get(index))
    }
}
