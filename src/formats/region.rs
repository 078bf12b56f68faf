//! `NAME:FROM-TO`.

use crate::error::Error;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// A stretch of one record, written `NAME:FROM-TO` (from 1, inclusive), `NAME:FROM-` or `NAME`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    text: String,
    pub name: String,
    /// From 0 and half-open. Without a `TO` it ends at `usize::MAX`.
    pub range: Range<usize>,
}

impl Region {
    /// The part of a record that the region takes. A record may itself be named `chr1:100-200`.
    pub fn range_in(&self, record: &str) -> Option<Range<usize>> {
        if record == self.text {
            Some(0..usize::MAX)
        } else {
            (record == self.name).then(|| self.range.clone())
        }
    }

    /// The record and the part of it that the region takes, given the names of the records.
    pub fn among<'a>(&self, mut records: impl Iterator<Item = &'a str>) -> (String, Range<usize>) {
        let found = records.find_map(|name| Some((name.to_owned(), self.range_in(name)?)));
        found.unwrap_or_else(|| (self.name.clone(), self.range.clone()))
    }
}

/// The search for the record of a region, if there is a region.
#[derive(Default)]
pub(super) struct Choice {
    pub region: Option<Region>,
    /// Once the record is found, nothing more is to be read.
    pub is_found: bool,
    /// The name of the first record outside the region, as an example for an error.
    pub passed: Option<String>,
}

impl Choice {
    /// The region, until it is found.
    pub fn sought(&self) -> Option<&Region> {
        self.region.as_ref().filter(|_| !self.is_found)
    }

    pub fn is_sought(&self) -> bool {
        self.sought().is_some()
    }

    /// Whether a record lies in the region.
    pub fn wants(&mut self, name: &str) -> bool {
        let is_wanted = (self.region.as_ref()).is_none_or(|region| region.range_in(name).is_some());
        if !is_wanted {
            self.passed.get_or_insert_with(|| name.to_owned());
        }
        is_wanted
    }

    /// The positions that the region takes of its record.
    pub fn take(
        &mut self,
        name: &str,
        length: usize,
        warnings: &mut Vec<String>,
    ) -> Result<Range<usize>, Error> {
        let Some(region) = &self.region else {
            return Ok(0..length);
        };
        self.is_found = true;
        let range = region.range_in(name).unwrap_or(0..length);
        let too_far = format!("--region {region}: `{name}` has only {length} symbols");
        if range.start >= length.max(1) {
            return Err(Error::Input(too_far));
        }
        if range.end > length && range.end != usize::MAX {
            warnings.push(too_far);
        }
        Ok(range.start..range.end.min(length))
    }

    /// Notes that the record is found, in genome coordinates.
    pub fn take_bases(&mut self, has_rows: bool) -> Result<(), Error> {
        self.is_found = self.region.is_some();
        match &self.region {
            Some(region) if !has_rows => Err(Error::Input(format!(
                "--region {region}: no row lies there"
            ))),
            _ => Ok(()),
        }
    }

    /// Fails if no record had the region's name.
    pub fn finish(&self) -> Result<(), Error> {
        let Some(region @ Region { name, .. }) = self.sought() else {
            return Ok(());
        };
        let example =
            (self.passed.as_ref()).map_or(String::new(), |name| format!("; the first is `{name}`"));
        Err(Error::Input(format!(
            "--region {region}: no record is named `{name}`{example}"
        )))
    }
}

impl FromStr for Region {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let split = text.rsplit_once(':');
        let bounded = split.and_then(|(name, bounds)| Some((name, parse_bounds(bounds)?)));
        let (name, (from, to)) = bounded.unwrap_or((text, (1, usize::MAX)));
        if from == 0 {
            return Err("positions count from 1".into());
        }
        if to < from {
            return Err("the region ends before it starts".into());
        }
        Ok(Self {
            text: text.into(),
            name: name.into(),
            range: from - 1..to,
        })
    }
}

impl fmt::Display for Region {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// Genome browsers write thousands with commas.
fn parse_bounds(bounds: &str) -> Option<(usize, usize)> {
    let number = |text: &str| text.trim().replace(',', "").parse().ok();
    match bounds.split_once('-')? {
        (from, "") => Some((number(from)?, usize::MAX)),
        (from, to) => Some((number(from)?, number(to)?)),
    }
}
