//! What became of an annotation's features and lines, and of the input's symbols.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// How many ignored types are listed.
const SHOWN_NAMES: usize = 8;

/// Why a feature fits no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    IntronLength,
    Length,
    Frame,
    StopInFrame,
    NoStart,
    NoStop,
    SpliceSite,
    Symbol,
    Transition,
    HoldsOthers,
    Edge,
    Neighbour,
}

/// Why a feature was changed or left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    // These three are among the features that give counts.
    StopCodonAdded,
    StopCodonTaken,
    CutByTheEnd,
    FitsNoPath(Cause),
    ShorterIsoform,
    InsideSkipped,
    OutsideRegion,
    PastTheEnd,
}

/// Why symbols give no counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeftOut {
    Skipped,
    Isoform,
    NoState,
    Gap,
    Unlisted,
    UnnamedRecord,
}

/// What became of a line. One that serves several features has the last of their fates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LineFate {
    Ignored,
    Elsewhere,
    Skipped,
    Used,
}

/// How many things there were, and where the first of them is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cases {
    pub count: usize,
    pub first: String,
}

impl Cases {
    pub(crate) fn add(&mut self, count: usize, first: impl FnOnce() -> String) {
        if self.count == 0 {
            self.first = first();
        }
        self.count += count;
    }
}

/// What became of every feature, line and symbol. It prints as a table.
///
/// A transcript with its CDS is one feature. In paths, each labelled position is one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    /// The features that give counts.
    pub counted: usize,
    pub features: BTreeMap<Reason, Cases>,
    /// The lines that hold an interval.
    pub lines: BTreeMap<LineFate, usize>,
    /// How many of the ignored lines have each name.
    pub ignored: BTreeMap<Arc<str>, usize>,
    /// The symbols that give counts.
    pub symbols: usize,
    /// All the other symbols of the input.
    pub left_out: BTreeMap<LeftOut, Cases>,
    /// Records that the annotation never names, and that were skipped.
    pub unnamed_records: Cases,
    /// Records that have no interval, and are all background.
    pub background_records: Cases,
    /// Names in the annotation that no record has.
    pub missing_records: Cases,
    pub(super) is_of_paths: bool,
}

impl Tally {
    /// How many features fit no path, alone or with their neighbours.
    pub fn unfit(&self) -> usize {
        let features = self.features.iter();
        let unfit = features.filter(|(reason, _)| matches!(reason, Reason::FitsNoPath(_)));
        unfit.map(|(_, cases)| cases.count).sum()
    }

    pub fn symbols_left_out(&self) -> usize {
        self.left_out.values().map(|cases| cases.count).sum()
    }

    /// What the user should check before trusting the trained model.
    pub fn warnings(&self) -> Vec<String> {
        let (unfit, all) = (self.unfit(), self.unfit() + self.counted);
        let doubt = "is this the annotation of these sequences";
        let mut warnings = Vec::new();
        if 5 * unfit > all {
            warnings.push(format!(
                "{unfit} of {all} {} fit no path of the model; {doubt}, and can the model emit \
                 what it describes?",
                self.noun()
            ));
        }
        if let Some(Cases { count, first }) = self.features.get(&Reason::PastTheEnd) {
            warnings.push(format!(
                "{count} features lie past the end of their record (first: {first}); {doubt}?"
            ));
        }
        warnings
    }

    pub(super) fn note(&mut self, reason: Reason, first: impl FnOnce() -> String) {
        self.features.entry(reason).or_default().add(1, first);
    }

    pub(super) fn leave_out(&mut self, why: LeftOut, count: usize, first: impl FnOnce() -> String) {
        if count > 0 {
            self.left_out.entry(why).or_default().add(count, first);
        }
    }

    /// Takes the name and the fate of each line of the file.
    pub(super) fn count_lines(&mut self, names: &[Option<Arc<str>>], fates: &[LineFate]) {
        for (name, &fate) in std::iter::zip(names, fates) {
            let Some(name) = name else { continue };
            *self.lines.entry(fate).or_default() += 1;
            if fate == LineFate::Ignored {
                *self.ignored.entry(name.clone()).or_default() += 1;
            }
        }
    }

    fn noun(&self) -> &'static str {
        if self.is_of_paths {
            "labels"
        } else {
            "features"
        }
    }

    fn write_features(&self, out: &mut fmt::Formatter) -> fmt::Result {
        row(out, self.counted, &format!("{} give counts", self.noun()))?;
        let mut unfit = Some(self.unfit());
        for (reason, cases) in &self.features {
            let (is_inner, what) = match reason {
                Reason::StopCodonAdded => (true, "CDS were lengthened to take in their stop codon"),
                Reason::StopCodonTaken => {
                    (true, "CDS were shortened to leave out their stop codon")
                }
                Reason::CutByTheEnd => (true, "reach past the end of their record"),
                Reason::FitsNoPath(cause) => {
                    if let Some(count) = unfit.take() {
                        let what = format!("{} fit no path, and were skipped", self.noun());
                        row(out, count, &what)?;
                    }
                    (true, cause.words())
                }
                Reason::ShorterIsoform => {
                    (false, "shorter isoforms or repeated features were skipped")
                }
                Reason::InsideSkipped => {
                    (false, "features lie wholly in symbols that are left out")
                }
                Reason::OutsideRegion => (false, "features lie outside the region"),
                Reason::PastTheEnd => (false, "features lie past the end of their record"),
            };
            cases_row(out, is_inner, cases, what)?;
        }
        Ok(())
    }

    fn write_lines(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut names: Vec<_> = self.ignored.iter().collect();
        names.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let each = names
            .iter()
            .take(SHOWN_NAMES)
            .map(|(name, count)| match &***name {
                "" => format!("{count} without a name"),
                name => format!("{count} {}", name.escape_debug()),
            });
        let mut shown = Vec::from_iter(each);
        shown.extend((names.len() > SHOWN_NAMES).then(|| "and others".into()));
        row(out, self.lines.values().sum(), "lines hold intervals")?;
        for (fate, &count) in self.lines.iter().rev() {
            let what = match fate {
                LineFate::Used => "are used".into(),
                LineFate::Skipped => "belong to skipped features".into(),
                LineFate::Elsewhere => "lie outside the input".into(),
                LineFate::Ignored => format!("are ignored ({})", shown.join(", ")),
            };
            write!(out, "\n{count:>18}  {what}")?;
        }
        Ok(())
    }

    fn write_records(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut write = |cases, what| cases_row(out, false, cases, what);
        let (background, unnamed) = (&self.background_records, &self.unnamed_records);
        write(background, "records without an interval are background")?;
        write(unnamed, "records that it never names were skipped")?;
        write(
            &self.missing_records,
            "of its sequence names have no record",
        )
    }

    fn write_symbols(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let left_out = self.symbols_left_out();
        let what = format!("symbols are trained on, and {left_out} left out");
        row(out, self.symbols, &what)?;
        for (why, cases) in &self.left_out {
            let what = match why {
                LeftOut::Skipped => &format!("lie in {} that fit no path", self.noun()),
                LeftOut::Isoform => "lie in a shorter isoform, outside the one that is kept",
                LeftOut::NoState => {
                    "uncovered positions fit no state that is left; --incomplete allows any"
                }
                LeftOut::Gap => "lie in assembly gaps",
                LeftOut::Unlisted => "lie outside the annotation's `##sequence-region`",
                LeftOut::UnnamedRecord => "lie in records that it never names",
            };
            cases_row(out, true, cases, what)?;
        }
        Ok(())
    }
}

impl Cause {
    fn words(self) -> &'static str {
        match self {
            Self::IntronLength => "have an intron of a length that the model cannot emit",
            Self::Length => "have a length, or an exon of a length, that the model cannot emit",
            Self::Frame => "have a CDS whose length is not a multiple of 3",
            Self::StopInFrame => "have a stop codon in frame",
            Self::NoStart => "begin with no start codon of the model",
            Self::NoStop => "end with no stop codon",
            Self::SpliceSite => "have an intron with no splice site of the model",
            Self::Symbol => "have a symbol that the model cannot emit there",
            Self::Transition => "need a transition that the model lacks",
            Self::HoldsOthers => "have other features inside an intron, which are kept",
            Self::Edge => "lie where no path can begin or end",
            Self::Neighbour => "fit no path beside or across another",
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("The annotation:")?;
        self.write_features(out)?;
        if !self.lines.is_empty() {
            self.write_lines(out)?;
        }
        self.write_records(out)?;
        self.write_symbols(out)
    }
}

fn row(out: &mut fmt::Formatter, count: usize, what: &str) -> fmt::Result {
    write!(out, "\n{count:>9}  {what}")
}

/// An inner row is a part of the row above it.
fn cases_row(out: &mut fmt::Formatter, is_inner: bool, cases: &Cases, what: &str) -> fmt::Result {
    let (Cases { count, first }, width) = (cases, if is_inner { 18 } else { 9 });
    if *count > 0 {
        write!(out, "\n{count:>width$}  {what} (first: {first})")?;
    }
    Ok(())
}
