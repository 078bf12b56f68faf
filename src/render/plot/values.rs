//! The values of the tracks, under the paths: a panel for each number, and a lane for each flag.

use super::bins::{Bin, Bins};
use super::sheet::{LANE_GAP, Sheet, WIDTH};
use crate::analysis::number::counted;
use crate::render::axis::ticks;
use crate::render::canvas::{NAME, Paint, SMALL, shown};
use crate::render::geometry::{Rect, at, rounded};
use crate::render::palette::{Color, FAINT, GREY, INK};
use crate::tables::TrackKind;

const HEIGHT: f64 = 130.0;
const MOST_NUMBERS: usize = 12;
const MOST_FLAGS: usize = 60;
const TICKS: usize = 5;
/// One bin in this many, at each end of the scale, may be an outlier.
const OUTLIERS: usize = 100;
/// The scale goes past the other bins by at most this many times their own range.
const REACH: f64 = 6.0;
/// Points this far apart are joined by a line.
const JOINED_PITCH: f64 = 3.0;
/// The least share of its lane that a flag fills, so that a rare one shows.
const LEAST_SHARE: f64 = 0.1;

/// The values at the bottom and at the top of a panel.
#[derive(Clone, Copy)]
struct Scale {
    low: f64,
    high: f64,
    frame: Rect,
}

pub fn draw(sheet: &mut Sheet) {
    let (plot, tracks) = (sheet.plot, &sheet.plot.model.tables().tracks);
    let all = plot.values.iter().map(|it| (&tracks[it.0], &it.1));
    let (flags, numbers): (Vec<_>, Vec<_>) = all.partition(|it| it.0.kind == TrackKind::Flag);
    let mut is_cut = false;
    for (track, bins) in numbers.iter().take(MOST_NUMBERS) {
        is_cut |= panel(sheet, &track.name, bins, track.kind == TrackKind::Count);
    }
    if !flags.is_empty() {
        sheet.top += 2.0 * LANE_GAP;
    }
    for (track, bins) in flags.iter().take(MOST_FLAGS) {
        let frame = sheet.start_lane(&shown(&track.name));
        let share = |bin| match bins.get(bin).mean() {
            0.0 => 0.0,
            mean => mean.max(LEAST_SHARE),
        };
        sheet.area(frame, share, INK);
    }
    let bin = counted(plot.width, "position");
    let left_out =
        numbers.len().saturating_sub(MOST_NUMBERS) + flags.len().saturating_sub(MOST_FLAGS);
    let points = match plot.width {
        1 => "Each value has the colour of the Viterbi path.".into(),
        _ => format!(
            "A point is the mean of {bin}, in the colour of the Viterbi path. Its bar spans them, in the colour of their rarest label."
        ),
    };
    sheet.note(!numbers.is_empty(), &points);
    sheet.note(is_cut, "Values beyond a scale are drawn at its edge.");
    let heights = format!("The height of a flag is the share of {bin} in which it is 1.");
    sheet.note(!flags.is_empty() && plot.width > 1, &heights);
    let more = counted(left_out, "more track");
    sheet.note(left_out > 0, &format!("There is no room for {more}."));
}

/// Draws one track of numbers. Returns whether any value is beyond its scale.
fn panel(sheet: &mut Sheet, name: &str, bins: &Bins, is_count: bool) -> bool {
    (sheet.canvas).text(at(0.0, sheet.top + 22.0), &shown(name), NAME);
    let frame = Rect::new(at(0.0, sheet.top + 38.0), at(WIDTH, HEIGHT));
    sheet.top = frame.max.y;
    let count = sheet.plot.length.div_ceil(sheet.plot.width);
    let all = (0..count).map(|index| (index, bins.get(index)));
    let filled = Vec::from_iter(all.filter(|(_, bin)| bin.count > 0));
    let Some(scale) = Scale::new(&filled, frame) else {
        (sheet.canvas).text(frame.centre(), "Every value is missing.", SMALL.centred());
        return false;
    };
    for (value, text) in ticks(scale.low, scale.high, TICKS, f64::from(is_count)) {
        sheet.canvas.gridline(scale.y(value), WIDTH, &text);
    }
    points(sheet, &filled, scale);
    (filled.iter()).any(|(_, bin)| bin.lowest < scale.low || bin.highest > scale.high)
}

fn points(sheet: &mut Sheet, bins: &[(usize, Bin)], scale: Scale) {
    let width = sheet.plot.width;
    let pitch = sheet.x(width);
    let edge = |index: usize| sheet.x(index * width);
    let places = Vec::from_iter(bins.iter().map(|it| edge(it.0).midpoint(edge(it.0 + 1))));
    // For each colour, the path data of its bars and of its points.
    let mut drawn: Vec<(Color, String, String)> = Vec::new();
    let radius = rounded((0.4 * pitch).clamp(1.1, 3.5));
    for (&(index, bin), &x) in bins.iter().zip(&places) {
        let colors = colors_of(sheet, index);
        let [own, of_bar] = colors.map(|color| {
            let known = drawn.iter().position(|it| it.0 == color);
            known.unwrap_or_else(|| {
                drawn.push((color, String::new(), String::new()));
                drawn.len() - 1
            })
        });
        let (top, y) = (scale.y(bin.highest), scale.y(bin.mean()));
        drawn[of_bar].1 += &format!("M{}V{}", at(x, top), rounded(scale.y(bin.lowest)));
        let half = |chord: f64| format!("a{radius} {radius} 0 0 0 {chord} 0");
        let halves = half(2.0 * radius) + &half(-2.0 * radius);
        drawn[own].2 += &format!("M{}{halves}", at(x - radius, y));
    }
    if pitch >= JOINED_PITCH && sheet.plot.records == 1 {
        let point =
            |(&(index, bin), &x): (&(usize, Bin), &f64)| (index, at(x, scale.y(bin.mean())));
        let line = Vec::from_iter(bins.iter().zip(&places).map(point));
        for run in line.chunk_by(|one, next| one.0 + 1 == next.0) {
            let run = Vec::from_iter(run.iter().map(|it| it.1));
            sheet.canvas.line(&run, Paint::line(FAINT, 1.0));
        }
    }
    for (color, bars, _) in drawn.iter().filter(|it| width > 1 && !it.1.is_empty()) {
        let paint = Paint::line(color.tint(0.35), pitch.max(1.0));
        sheet.canvas.path(bars.clone(), scale.frame, paint);
    }
    for (color, _, points) in drawn.into_iter().filter(|it| !it.2.is_empty()) {
        sheet.canvas.path(points, scale.frame, Paint::fill(color));
    }
}

/// The colours of the panels whose Viterbi paths cover most and least of a bin. The extreme values
/// of a bin are most likely from its rarest label.
fn colors_of(sheet: &Sheet, bin: usize) -> [Color; 2] {
    let panels = sheet.plot.panels.list.iter().zip(&sheet.plot.tracks);
    let covers = panels.map(|(panel, tracks)| (tracks.decoded.cover.get(bin).count, panel.color));
    let covers = covers.filter(|it| it.0 > 0);
    let found = [
        covers.clone().max_by_key(|it| it.0),
        covers.min_by_key(|it| it.0),
    ];
    found.map(|cover| cover.map_or(GREY, |it| it.1))
}

impl Scale {
    /// A scale that one wild value cannot flatten. There is none without values.
    fn new(bins: &[(usize, Bin)], frame: Rect) -> Option<Self> {
        let sorted = |value: fn(&Bin) -> f64| {
            // Beyond this, the difference of two values is too large for a double.
            let values = bins.iter().map(|(_, bin)| value(bin).clamp(-1e300, 1e300));
            let mut values = Vec::from_iter(values);
            values.sort_by(f64::total_cmp);
            values
        };
        let (lows, highs) = (sorted(|bin| bin.lowest), sorted(|bin| bin.highest));
        let (mut low, mut high) = (*lows.first()?, *highs.last()?);
        let outliers = (bins.len() + OUTLIERS / 2) / OUTLIERS;
        let usual = lows[outliers]..highs[highs.len() - 1 - outliers];
        let range = usual.end - usual.start;
        if range > 0.0 && low < usual.start - REACH * range {
            low = usual.start - range;
        }
        if range > 0.0 && high > usual.end + REACH * range {
            high = usual.end + range;
        }
        // Ticks need values that differ in their first dozen digits.
        if high - low <= 1e-12 * high.abs().max(1e-280) {
            let margin = (1e-3 * high.abs()).max(1.0);
            (low, high) = (low - margin, high + margin);
        }
        Some(Self { low, high, frame })
    }

    fn y(self, value: f64) -> f64 {
        let share = (value - self.low) / (self.high - self.low);
        self.frame.max.y - HEIGHT * share.clamp(0.0, 1.0)
    }
}
