//! Encoding one sequence, a line at a time.

use super::letters::Letters;
use super::rules::{Encoder, FastPaths, Tally, UnknownSymbol};
use super::tokens::{SURE_BLOCK, WIDEST_BLOCK};
use crate::tables::Codes;
use memchr::{memchr2, memrchr2};

/// An unfinished line of plain letters is held only up to this many bytes.
const HELD_BYTES: usize = 1 << 12;

/// One sequence being encoded from pieces of UTF-8 text, which may be cut anywhere.
#[derive(Debug)]
pub struct Encoding<'e> {
    encoder: &'e Encoder,
    codes: Codes,
    /// The line that the next piece goes on with.
    pending: Vec<u8>,
    /// That line is not plain letters, so it must be held until it ends.
    is_held: bool,
    /// A protein's `*` has been read, so nothing may follow.
    stopped: bool,
    /// The tokens that are missing values, and those that are unlisted.
    missing: u64,
    unlisted: Tally,
}

impl Encoder {
    /// The codes of a whole sequence.
    pub fn encode(&self, text: impl AsRef<[u8]>) -> Result<Codes, UnknownSymbol> {
        self.encode_into(text.as_ref(), &mut Tally::default())
    }

    /// [`encode`](Self::encode), which adds the sequence's tokens to a tally.
    pub(crate) fn encode_into(
        &self,
        text: &[u8],
        tally: &mut Tally,
    ) -> Result<Codes, UnknownSymbol> {
        let mut encoding = self.start();
        encoding.push_lines(text)?;
        encoding.finish_into(tally)
    }

    /// Starts a sequence whose text comes in pieces.
    pub fn start(&self) -> Encoding<'_> {
        Encoding {
            encoder: self,
            codes: Codes::zeros(self.code_count, 0),
            pending: Vec::new(),
            is_held: false,
            stopped: false,
            missing: 0,
            unlisted: Tally::default(),
        }
    }
}

impl Encoding<'_> {
    /// Reads the next piece of text.
    pub fn push(&mut self, mut text: &[u8]) -> Result<(), UnknownSymbol> {
        if !self.pending.is_empty()
            && let Some(end) = memchr2(b'\n', b'\r', text)
        {
            self.pending.extend_from_slice(&text[..end]);
            self.push_pending()?;
            text = &text[end..];
        }
        let whole = match text {
            [.., b'\n'] => text.len(),
            _ => memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1),
        };
        self.push_lines(&text[..whole])?;
        self.pending.extend_from_slice(&text[whole..]);
        if self.pending.len() > HELD_BYTES && !self.is_held {
            self.shorten_pending();
        }
        Ok(())
    }

    /// Ends the sequence.
    pub fn finish(self) -> Result<Codes, UnknownSymbol> {
        self.finish_into(&mut Tally::default())
    }

    /// [`finish`](Self::finish), which adds the sequence's tokens to a tally.
    pub(crate) fn finish_into(mut self, tally: &mut Tally) -> Result<Codes, UnknownSymbol> {
        self.push_pending()?;
        tally.tokens += self.codes.len() as u64 - self.missing;
        tally.unlisted += self.unlisted.unlisted;
        tally.example = tally.example.take().or(self.unlisted.example);
        Ok(self.codes)
    }

    /// Reads a cell that stands for one position. An empty one is missing.
    #[cfg(feature = "formats")]
    pub(crate) fn push_cell(&mut self, cell: &str) -> Result<(), UnknownSymbol> {
        let tokens = &self.encoder.tokens;
        let is_one = || {
            tokens.split(cell).nth(1).is_none()
                && !(tokens.runs_together && cell.chars().nth(1).is_some())
        };
        match tokens.cell(cell) {
            Some(code) => self.push_code(code),
            None if is_one() => self.push_unlisted(cell),
            None => Err(self.unknown(cell)),
        }
    }

    fn push_pending(&mut self) -> Result<(), UnknownSymbol> {
        let mut line = std::mem::take(&mut self.pending);
        self.push_lines(&line)?;
        line.clear();
        (self.pending, self.is_held) = (line, false);
        Ok(())
    }

    /// A genome may be on one line. Enough of it stays to show that it starts with a wide block.
    fn shorten_pending(&mut self) {
        let mut line = std::mem::take(&mut self.pending);
        let (letters, length) = (&self.encoder.letters, line.len() - WIDEST_BLOCK);
        let careful = letters.as_ref().map(|letters| &letters.careful);
        self.is_held =
            careful.is_none_or(|letters| self.translate(letters, &line[..length], None) < length);
        line.drain(..if self.is_held { 0 } else { length });
        self.pending = line;
    }

    fn push_lines(&mut self, mut text: &[u8]) -> Result<(), UnknownSymbol> {
        // A line with separators is likely to have more of its kind after it.
        let mut was_even = false;
        while !text.is_empty() {
            if let (Some(letters), false) = (&self.encoder.letters, was_even) {
                text = &text[self.translate(&letters.careful, text, None)..];
            }
            if text.is_empty() {
                break;
            }
            let (line, rest) = text.split_at(memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
            was_even = self.push_even_line(line);
            if !was_even && !line.is_empty() {
                self.push_line(&String::from_utf8_lossy(line))?;
            }
            text = rest.get(1..).unwrap_or_default();
        }
        Ok(())
    }

    /// The fast path. It reads the lines before the first that holds more than letters, and returns
    /// their bytes. If it is told how many `symbols` to expect and finds others, it reads nothing.
    #[inline]
    fn translate(&mut self, letters: &Letters, text: &[u8], symbols: Option<usize>) -> usize {
        let (Codes::U8(codes), false) = (&mut self.codes, self.stopped) else {
            return 0;
        };
        let before = codes.len();
        let mut read = letters.translate(text, codes);
        if read < text.len() {
            let start = memrchr2(b'\n', b'\r', &text[..read]).map_or(0, |end| end + 1);
            codes.truncate(codes.len() - letters.count(&text[start..read]));
            read = start;
        }
        if symbols.is_some_and(|symbols| codes.len() != before + symbols) {
            codes.truncate(before);
            return 0;
        }
        if let Some(unlisted) = self.encoder.tokens.unlisted {
            let found = codes[before..]
                .iter()
                .filter(|&&code| code == unlisted as u8);
            self.unlisted.unlisted += found.count() as u64;
        }
        read
    }

    /// The fast path for a line such as `3, 1, 6` or `31524 66661 32`, in which one separator comes
    /// at even steps. Returns whether the line is of that kind.
    fn push_even_line(&mut self, line: &[u8]) -> bool {
        let Some(FastPaths { bold, .. }) = &self.encoder.letters else {
            return false;
        };
        let width = (line.iter().take_while(|&&byte| bold.code(byte).is_some())).count();
        let separator = match &line[width..] {
            [b',', b' ', ..] => &line[width..width + 2],
            [b' ' | b',' | b';' | b'\t', ..] => &line[width..=width],
            _ => return false,
        };
        let step = width + separator.len();
        let recurs = |(&byte, at): (&u8, usize)| match step {
            // With a constant step and no early end, this becomes vector code.
            2 => (line.as_chunks::<2>().0.iter()).fold(0, |odd, pair| odd | (pair[1] ^ byte)) == 0,
            _ => (at..line.len()).step_by(step).all(|at| line[at] == byte),
        };
        let symbols = line.len() / step * width + width.min(line.len() % step);
        (width == 1 || width >= SURE_BLOCK)
            && separator.iter().zip(width..).all(recurs)
            && self.translate(bold, line, Some(symbols)) > 0
    }

    fn push_line(&mut self, line: &str) -> Result<(), UnknownSymbol> {
        let tokens = &self.encoder.tokens;
        let mark = tokens.mark_of(line);
        let is_in_blocks = std::cell::LazyCell::new(|| tokens.is_in_blocks(line, mark));
        // Empty cells at the end of a line are padding, so each waits for a cell after it.
        let mut empty_cells = 0;
        for cell in tokens.cells(line, mark) {
            if cell.is_empty() {
                empty_cells += 1;
                continue;
            }
            (0..std::mem::take(&mut empty_cells)).try_for_each(|_| self.push_code(tokens.any))?;
            if let Some(code) = mark.and_then(|_| tokens.single(cell)) {
                self.push_code(code)?;
                continue;
            }
            for token in tokens.split(cell) {
                let is_several = tokens.runs_together && token.chars().nth(1).is_some();
                match tokens.single(token) {
                    // Among letters that include N and A, only a cell of its own makes `NA` missing.
                    Some(code)
                        if !is_several
                            || tokens.listed(token).is_some()
                            || !tokens.is_readable(token) =>
                    {
                        self.push_code(code)
                    }
                    _ if !is_several => self.push_unlisted(token),
                    _ if *is_in_blocks => token
                        .split_inclusive(|_| true)
                        .try_for_each(|letter| self.push_letter(letter)),
                    _ => Err(self.unknown(token)),
                }?;
            }
        }
        Ok(())
    }

    fn push_letter(&mut self, letter: &str) -> Result<(), UnknownSymbol> {
        let listed = |letters: &Letters| {
            letters
                .code(letter.as_bytes()[0])
                .filter(|&code| Some(code) != self.encoder.tokens.unlisted)
        };
        let quick = self
            .encoder
            .letters
            .as_ref()
            .and_then(|letters| listed(&letters.bold));
        match quick.or_else(|| self.encoder.tokens.single(letter)) {
            Some(code) => self.push_code(code),
            None => self.push_unlisted(letter),
        }
    }

    #[inline]
    fn push_code(&mut self, code: u32) -> Result<(), UnknownSymbol> {
        if self.stopped {
            return Err(self.unknown("*"));
        }
        self.missing += u64::from(code == self.encoder.tokens.any);
        self.codes.extend([code]);
        Ok(())
    }

    fn push_unlisted(&mut self, token: &str) -> Result<(), UnknownSymbol> {
        let tokens = &self.encoder.tokens;
        // Text that is not UTF-8 may hold a symbol such as `é` in another encoding.
        let is_garbled = || token.contains('\u{fffd}') && !tokens.spellings().all(str::is_ascii);
        match tokens.unlisted {
            _ if self.stopped => return Err(self.unknown("*")),
            _ if self.encoder.drops_final_stop && token == "*" => self.stopped = true,
            Some(code) if !is_garbled() => {
                self.unlisted.unlisted += 1;
                self.unlisted.example.get_or_insert_with(|| token.into());
                self.codes.extend([code]);
            }
            _ => return Err(self.unknown(token)),
        }
        Ok(())
    }

    fn unknown(&self, token: &str) -> UnknownSymbol {
        UnknownSymbol::new(self.codes.len(), token)
    }
}
