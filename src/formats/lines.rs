//! A buffer that can look ahead, and that hands out lines in pieces.

use memchr::memchr2;
use std::io::{self, Cursor, ErrorKind, Read};

/// The bytes that tell a file's format, and the most that are kept of a title.
pub const MOST_AHEAD: usize = 1 << 16;
const READ_BYTES: usize = 1 << 17;

/// Text whose lines end in LF, CRLF or CR.
pub struct Lines<R> {
    source: R,
    buffer: Vec<u8>,
    /// The bytes of the buffer that are still to be read.
    start: usize,
    end: usize,
    pub is_exhausted: bool,
    /// The number of lines that [`read_line`](Self::read_line) has read.
    pub count: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            buffer: vec![0; MOST_AHEAD + READ_BYTES],
            start: 0,
            end: 0,
            is_exhausted: false,
            count: 0,
        }
    }

    /// The next bytes: at least `wanted`, unless the text ends before.
    #[inline]
    pub fn peek(&mut self, wanted: usize) -> io::Result<&[u8]> {
        if self.end - self.start < wanted && !self.is_exhausted {
            self.refill(wanted)?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// The bytes that are read from the source, and not yet consumed.
    #[inline]
    pub fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    pub fn consume(&mut self, bytes: usize) {
        self.start += bytes;
    }

    /// Hands each piece of a line, with its line end, to `take` for as long as that returns true.
    /// Returns the line's length without the spaces at its end.
    #[inline]
    pub fn read_line(&mut self, mut take: impl FnMut(&[u8]) -> bool) -> io::Result<usize> {
        let (mut read, mut length) = (0, 0);
        self.count += 1;
        loop {
            let buffer = self.peek(1)?;
            let end = memchr2(b'\n', b'\r', buffer);
            let piece = &buffer[..end.map_or(buffer.len(), |end| end + 1)];
            if let filled @ 1.. = piece.trim_ascii_end().len() {
                length = read + filled;
            }
            let (count, is_return, goes_on) = (piece.len(), piece.ends_with(b"\r"), take(piece));
            self.consume(count);
            read += count;
            if is_return && self.peek(1)?.starts_with(b"\n") {
                self.consume(1);
            }
            if end.is_some() || count == 0 || !goes_on {
                return Ok(length);
            }
        }
    }

    /// Puts a line in `line`, cut at [`MOST_AHEAD`] bytes.
    #[inline]
    pub fn read_short_line(&mut self, line: &mut Vec<u8>) -> io::Result<usize> {
        line.clear();
        self.read_line(|text| {
            line.extend_from_slice(&text[..text.len().min(MOST_AHEAD - line.len())]);
            true
        })
    }

    /// The text that is not consumed yet.
    pub fn into_rest(self) -> impl Read {
        Cursor::new(self.buffered().to_vec()).chain(self.source)
    }
    fn refill(&mut self, wanted: usize) -> io::Result<()> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        while self.end < wanted && !self.is_exhausted {
            if self.buffer.len() < self.end + READ_BYTES {
                self.buffer.resize(self.end + READ_BYTES, 0);
            }
            match self.source.read(&mut self.buffer[self.end..][..READ_BYTES]) {
                Ok(count) => (self.end, self.is_exhausted) = (self.end + count, count == 0),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
