//! Reading BED, GFF3, GTF and paths.

mod bed;
mod columns;
mod gff;
mod listing;
mod path;
mod records;

pub(super) use columns::coordinate;

use super::ReadError;
use crate::annotation::{Annotation, Format};
use crate::tables::Tables;
use columns::{columns, is_remark};
use records::Records;
use std::io::{BufRead, Read};

/// Only a path has longer lines.
const MAX_LINE_MB: usize = 64;

/// Reads an annotation, and tells its format from its first lines. A model's names help to cut a
/// path into states.
pub fn read(mut text: impl BufRead, model: Option<&Tables>) -> Result<Annotation, ReadError> {
    let (mut reader, mut records) = (Reader::Undecided, Records::new(model));
    let (mut bytes, mut number) = (Vec::new(), 0);
    while !matches!(&reader, Reader::Gff(gff) if gff.reached_sequences) {
        bytes.clear();
        let longest = match reader {
            Reader::Path(_) => usize::MAX,
            _ => MAX_LINE_MB << 20,
        };
        let outcome = text
            .by_ref()
            .take(longest as u64)
            .read_until(b'\n', &mut bytes);
        let failed = |line: usize, message: String| format!("line {line}: {message}");
        match outcome.map_err(|error| failed(number + 1, error.to_string()))? {
            0 => break,
            length if length == longest => {
                let message = format!(
                    "the line is longer than {MAX_LINE_MB} MB, so this is not BED, GFF3 or GTF"
                );
                return Err(failed(number + 1, message).into());
            }
            _ => {}
        }
        // Old Macintosh programs, Excel among them, end a line with a carriage return alone.
        let lines = String::from_utf8_lossy(&bytes);
        for line in lines.trim_end_matches(['\r', '\n']).split('\r') {
            number += 1;
            let outcome = reader.take(line.trim(), number, &mut records);
            outcome.map_err(|message| failed(number, message))?;
        }
    }
    match reader {
        Reader::Path(paths) => return Ok(paths.finish().into()),
        Reader::Gff(gff) => gff.finish(&mut records)?,
        Reader::Bed(_) | Reader::Undecided => bed::finish(&mut records),
    }
    Ok(records.annotation)
}

enum Reader {
    Undecided,
    Bed(bed::Reader),
    Gff(gff::Reader),
    Path(path::Reader),
}

impl Reader {
    fn take(&mut self, line: &str, number: usize, records: &mut Records) -> Result<(), String> {
        if let Self::Undecided = self {
            *self = Self::for_first_line(line, records);
        }
        let starts_fasta = line.starts_with('>') || line.starts_with("##FASTA");
        match self {
            Self::Path(paths) => paths.take(line),
            Self::Gff(gff) if gff.reached_sequences || starts_fasta => gff.reached_sequences = true,
            _ if line.starts_with("##sequence-region") => listing::take(line, records),
            _ if is_remark(line) => {}
            Self::Gff(gff) => gff.take(line, number, records)?,
            Self::Bed(bed) => bed.take(line, number, records)?,
            Self::Undecided => {}
        }
        Ok(())
    }

    fn for_first_line(line: &str, records: &mut Records) -> Self {
        if line.starts_with('>') {
            Self::Path(path::Reader::new(records.model))
        } else if line.starts_with("##gff-version")
            || (!is_remark(line) && gff::resembles(&columns(line)))
        {
            records.annotation.format = Format::Gff;
            Self::Gff(gff::Reader::default())
        } else if is_remark(line) {
            Self::Undecided
        } else {
            Self::Bed(bed::Reader::default())
        }
    }
}
