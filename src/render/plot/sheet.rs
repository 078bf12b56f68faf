//! What every part of a plot is drawn on.

use super::contents::Plot;
use crate::render::canvas::{Canvas, Paint, SMALL};
use crate::render::geometry::{Rect, at, rounded};
use crate::render::palette::{Color, FAINT};

pub const WIDTH: f64 = 900.0;
pub const LANE_GAP: f64 = 6.0;
const LANE_HEIGHT: f64 = 12.0;

/// A plot being drawn from the top down.
pub struct Sheet<'a> {
    pub plot: &'a Plot<'a>,
    pub canvas: Canvas,
    pub top: f64,
    pub has_shares: bool,
    /// Lines for under the legend.
    pub captions: Vec<String>,
}

impl Sheet<'_> {
    pub fn x(&self, position: usize) -> f64 {
        WIDTH * position.min(self.plot.length) as f64 / self.plot.length as f64
    }

    /// What the plot calls one position.
    pub fn unit(&self) -> &'static str {
        match self.plot.model.tables().tracks.is_empty() {
            true => "symbol",
            false => "position",
        }
    }

    /// Keeps a line for under the legend, if it `applies`.
    pub fn note(&mut self, applies: bool, text: &str) {
        self.captions.extend(applies.then(|| text.to_owned()));
    }

    /// Adds an empty lane, and returns its frame.
    pub fn start_lane(&mut self, name: &str) -> Rect {
        let frame = Rect::new(at(0.0, self.top + LANE_GAP), at(WIDTH, LANE_HEIGHT));
        (self.canvas).text(at(-8.0, frame.centre().y), name, SMALL.right());
        self.canvas.fill(frame, FAINT.tint(0.15));
        self.top = frame.max.y;
        frame
    }

    /// Fills each bin up to a share of the frame.
    pub fn area(&mut self, frame: Rect, share: impl Fn(usize) -> f64, color: Color) {
        let (mut data, mut level) = (format!("M0 {}", rounded(frame.max.y)), rounded(frame.max.y));
        let count = self.plot.length.div_ceil(self.plot.width);
        let heights = (0..count).map(|bin| share(bin).min(1.0) * frame.size().y);
        for (bin, height) in heights.chain([0.0]).enumerate() {
            let next = rounded(frame.max.y - height);
            if next != level {
                data += &format!("H{}V{next}", rounded(self.x(bin * self.plot.width)));
                level = next;
            }
        }
        self.canvas.path(data + "Z", frame, Paint::fill(color));
    }
}
