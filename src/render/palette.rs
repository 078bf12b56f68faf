//! Colours. Each picture lies on its own white ground, so it reads on a dark page too.

use itertools::Itertools;
use std::collections::HashMap;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(u32);

pub const PAPER: Color = Color(0xffffff);
pub const INK: Color = Color(0x1f2328);
/// For lesser text and lines.
pub const GREY: Color = Color(0x59636e);
pub const FAINT: Color = Color(0xc3c9d0);

/// Okabe and Ito's colours, which people with any common colour blindness tell apart.
const DISTINCT: [Color; 7] = [
    Color(0x0072b2),
    Color(0xe69f00),
    Color(0x009e73),
    Color(0xcc79a7),
    Color(0x56b4e9),
    Color(0xd55e00),
    Color(0xd9cb20),
];

impl Color {
    /// One of the distinct colours. Grey follows the last, as a colour used twice would mislead.
    pub fn numbered(number: usize) -> Self {
        DISTINCT.get(number).copied().unwrap_or(GREY)
    }

    /// This share of the colour, and the rest white.
    pub fn tint(self, strength: f64) -> Self {
        let mix = |byte: u8| (255.500_001 - f64::from(255 - byte) * strength) as u8;
        let [_, red, green, blue] = self.0.to_be_bytes().map(mix);
        Self(u32::from_be_bytes([0, red, green, blue]))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "#{:06x}", self.0)
    }
}

/// The colour of each label of a model, which is the same in every picture.
pub struct Palette<'a> {
    colors: HashMap<&'a str, Color>,
    /// What each colour stands for: a label or, if those are too many, a [`family`].
    pub legend: Vec<(String, Color)>,
}

impl<'a> Palette<'a> {
    pub fn new(labels: &'a [String]) -> Self {
        let (mut by_name, mut legend) = (HashMap::new(), Vec::new());
        let is_pooled = labels.len() > DISTINCT.len() && has_families(labels);
        let color = |label: &'a String| {
            let name = if is_pooled {
                family(label)
            } else {
                label.clone()
            };
            let color = *by_name.entry(name).or_insert_with_key(|name| {
                legend.push((name.clone(), Color::numbered(legend.len())));
                Color::numbered(legend.len() - 1)
            });
            (label.as_str(), color)
        };
        let colors = labels.iter().map(color).collect();
        legend.truncate(DISTINCT.len());
        Self { colors, legend }
    }

    pub fn of(&self, label: &str) -> Color {
        self.colors.get(label).copied().unwrap_or(GREY)
    }
}

/// A name without its indexes: `M[…]` for `M[3]`.
pub fn family(name: &str) -> String {
    match name.split_once('[') {
        Some((base, _)) if name.ends_with(']') => format!("{base}[…]"),
        _ => name.to_owned(),
    }
}

/// Whether some names are of several families. Pooling one family would leave nothing to tell apart.
pub fn has_families(names: &[impl AsRef<str>]) -> bool {
    !names.iter().map(|name| family(name.as_ref())).all_equal()
}
