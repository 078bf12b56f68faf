//! Symbols and the codes that stand for them.

use serde::{Deserialize, Serialize};

/// The symbols that a model emits.
///
/// A sequence is a list of codes: first one for each symbol, then [`any`](Self::any), then the
/// other ambiguity codes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alphabet {
    pub kind: AlphabetKind,
    pub symbols: Vec<String>,
    pub unknown: Unknown,
}

/// Whether an alphabet is built in, which decides its ambiguity codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AlphabetKind {
    Dna,
    Rna,
    Protein,
    Custom,
}

/// Which tokens of a custom alphabet mean "any symbol".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unknown {
    Nothing,
    Token(String),
    EveryUnlisted,
}

const NUCLEOTIDE_CODES: &[(char, &[u32])] = &[
    ('R', &[0, 2]),
    ('Y', &[1, 3]),
    ('S', &[1, 2]),
    ('W', &[0, 3]),
    ('K', &[2, 3]),
    ('M', &[0, 1]),
    ('B', &[1, 2, 3]),
    ('D', &[0, 2, 3]),
    ('H', &[0, 1, 3]),
    ('V', &[0, 1, 2]),
];
const PROTEIN_CODES: &[(char, &[u32])] = &[('B', &[2, 11]), ('Z', &[3, 13]), ('J', &[7, 9])];

impl Alphabet {
    pub fn dna() -> Self {
        Self::built_in(AlphabetKind::Dna, "ACGT")
    }

    pub fn rna() -> Self {
        Self::built_in(AlphabetKind::Rna, "ACGU")
    }

    pub fn protein() -> Self {
        Self::built_in(AlphabetKind::Protein, "ACDEFGHIKLMNPQRSTVWY")
    }

    pub fn custom(symbols: Vec<String>, unknown: Unknown) -> Self {
        Self {
            kind: AlphabetKind::Custom,
            symbols,
            unknown,
        }
    }

    fn built_in(kind: AlphabetKind, letters: &str) -> Self {
        let symbols = letters.chars().map(String::from).collect();
        Self {
            kind,
            symbols,
            unknown: Unknown::Nothing,
        }
    }

    /// The number of symbols, without the ambiguity codes.
    pub fn size(&self) -> usize {
        self.symbols.len()
    }

    /// Whether this is `dna` or `rna`.
    pub fn is_nucleotide(&self) -> bool {
        matches!(self.kind, AlphabetKind::Dna | AlphabetKind::Rna)
    }

    /// The code that stands for every symbol: `N`, `X` or the `unknown` token.
    pub fn any(&self) -> u32 {
        self.size() as u32
    }

    /// The number of codes, with the ambiguity codes.
    pub fn code_count(&self) -> usize {
        self.size() + 1 + self.partial_codes().len()
    }

    /// The symbols that a code stands for.
    pub fn meaning(&self, code: u32) -> Vec<u32> {
        match code.checked_sub(self.any()) {
            None => vec![code],
            Some(0) => (0..self.any()).collect(),
            Some(offset) => self.partial_codes()[offset as usize - 1].1.to_vec(),
        }
    }

    /// The letters that stand for some symbols but not all, in order of their codes.
    fn partial_codes(&self) -> &'static [(char, &'static [u32])] {
        match self.kind {
            AlphabetKind::Dna | AlphabetKind::Rna => NUCLEOTIDE_CODES,
            AlphabetKind::Protein => PROTEIN_CODES,
            AlphabetKind::Custom => &[],
        }
    }
}
