//! Reading gzip and bgzip, and writing bgzip.
//!
//! A gzip file is a series of members. In bgzip (BGZF, section 4.1 of the SAM specification) each
//! holds at most 64 KB and gives its own size, and the last one is empty.

use flate2::bufread::GzDecoder;
use flate2::{Compression, GzBuilder};
use rayon::prelude::*;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};

/// The extra field of a bgzip member. Its last two bytes are the member's size, less one.
const EXTRA: [u8; 6] = [b'B', b'C', 2, 0, 0, 0];
const SIZE_AT: usize = 16;
/// The empty member that ends a bgzip file. Other tools look for exactly these bytes.
const END: &[u8; 28] = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0";
/// The text in a member, which fits even if it does not shrink.
const MEMBER_BYTES: usize = 0xff00;
/// The members that are compressed side by side.
const MEMBERS_AT_ONCE: usize = 16;

/// Reads every member, of either kind, and passes over zeros between and after them.
pub struct Reader {
    decoder: GzDecoder<Box<dyn BufRead + Send>>,
    member_has_text: bool,
    /// The last member was bgzip and not empty. A file that is cut there is still valid gzip.
    needs_end: bool,
}

/// Writes bgzip, which every gzip program reads and which `samtools faidx` and `tabix` can index.
pub struct Writer<W> {
    output: W,
    text: Vec<u8>,
}

impl Reader {
    pub fn new(source: impl Read + Send + 'static) -> Self {
        Self {
            decoder: GzDecoder::new(Box::new(BufReader::with_capacity(1 << 15, source))),
            member_has_text: false,
            needs_end: false,
        }
    }

    /// Starts the next member, if there is one.
    fn advance(&mut self) -> io::Result<bool> {
        let extra = self.decoder.header().and_then(|header| header.extra());
        let is_bgzip = extra.is_some_and(|extra| extra.starts_with(&EXTRA[..4]));
        let was_cut = self.needs_end && !is_bgzip;
        self.needs_end = is_bgzip && self.member_has_text;
        let source = self.decoder.get_mut();
        while source.fill_buf()?.first() == Some(&0) {
            source.consume(1);
        }
        let has_more = !source.fill_buf()?.is_empty();
        if was_cut || self.needs_end && !has_more {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        if has_more {
            let source = std::mem::replace(source, Box::new(io::empty()));
            self.decoder.reset(source);
            self.member_has_text = false;
        }
        Ok(has_more)
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.decoder.read(buffer)?;
            self.member_has_text |= count > 0;
            if count > 0 || buffer.is_empty() || !self.advance()? {
                return Ok(count);
            }
        }
    }
}

impl<W: Write> Writer<W> {
    pub fn new(output: W) -> Self {
        Self {
            output,
            text: Vec::new(),
        }
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.flush()?;
        self.output.write_all(END)?;
        Ok(self.output)
    }

    fn write_members(&mut self) -> io::Result<()> {
        let members: Vec<_> = self.text.par_chunks(MEMBER_BYTES).map(member).collect();
        self.text.clear();
        (members.into_iter()).try_for_each(|member| self.output.write_all(&member?))
    }
}

impl<W: Write> Write for Writer<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.text.len() == MEMBERS_AT_ONCE * MEMBER_BYTES {
            self.write_members()?;
        }
        let room = MEMBERS_AT_ONCE * MEMBER_BYTES - self.text.len();
        let count = bytes.len().min(room);
        self.text.extend_from_slice(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write_members()?;
        self.output.flush()
    }
}

fn member(text: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzBuilder::new()
        .extra(EXTRA)
        .write(Vec::new(), Compression::new(3));
    encoder.write_all(text)?;
    let mut member = encoder.finish()?;
    let size = u16::try_from(member.len() - 1).map_err(io::Error::other)?;
    member[SIZE_AT..][..2].copy_from_slice(&size.to_le_bytes());
    Ok(member)
}
