//! Which segments `decode` reports.

use crate::formats::results::paths::Found;
use crate::runtime::segments::{Report, Segment};

pub struct Filter {
    /// Whether each name is wanted.
    pub names: Vec<bool>,
    pub min_length: usize,
    pub min_posterior: f64,
    pub shows_confidence: bool,
}

/// What became of a feature, which decides for the features inside it.
#[derive(Clone, Copy)]
enum Fate {
    /// Its name is not wanted, nor that of anything around it.
    Unjudged,
    /// The feature with this index is the innermost reported one among it and those around it.
    Reported(usize),
    Dropped,
}

impl Filter {
    /// A feature stays or goes with the outermost wanted feature around it, so that no gene loses
    /// one of its exons.
    pub fn apply<'a>(
        &'a self,
        segments: impl Iterator<Item = Found> + 'a,
        report: Report,
    ) -> impl Iterator<Item = Found> + 'a {
        let mut fates = Vec::new();
        segments.filter_map(move |mut found| {
            let around = (found.segment.parent).map_or(Fate::Unjudged, |parent| fates[parent]);
            let fate = match around {
                _ if !self.names[found.segment.name as usize] => around,
                Fate::Unjudged if self.passes(&found) => Fate::Reported(found.index),
                Fate::Reported(_) => Fate::Reported(found.index),
                Fate::Unjudged | Fate::Dropped => Fate::Dropped,
            };
            fates.extend((report == Report::Features).then_some(fate));
            found.segment.parent = around.reported();
            found.confidence = found.confidence.filter(|_| self.shows_confidence);
            (fate.reported() == Some(found.index)).then_some(found)
        })
    }

    /// Whether a segment that lies in no other is reported, as far as its name and length go.
    pub fn keeps_alone(&self, segment: &Segment) -> bool {
        self.names[segment.name as usize] && segment.range.len() >= self.min_length
    }

    fn passes(&self, found: &Found) -> bool {
        // The mean is judged as it is printed.
        let is_sure = |mean: f64| (mean * 1e6).round() / 1e6 >= self.min_posterior;
        self.keeps_alone(&found.segment) && found.confidence.is_none_or(is_sure)
    }
}

impl Fate {
    fn reported(self) -> Option<usize> {
        match self {
            Self::Reported(index) => Some(index),
            Self::Unjudged | Self::Dropped => None,
        }
    }
}
