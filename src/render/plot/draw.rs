//! The panels of a plot, its axis and its legend.

use super::bins::{Lane, Mark};
use super::contents::{Plot, Tracks};
use super::panels::Panel;
use super::sheet::{LANE_GAP, Sheet, WIDTH};
use super::values;
use crate::analysis::number::{counted, grouped};
use crate::annotation::Coordinates;
use crate::diagnostic::catalogue::listed;
use crate::render::axis::ticks;
use crate::render::canvas::{Canvas, NAME, PLAIN, Paint, Picture, SMALL, shown};
use crate::render::geometry::{Point, Rect, at};
use crate::render::palette::{Color, FAINT, GREY, INK, PAPER};
use crate::tables::Strand;

const POSTERIOR_HEIGHT: f64 = 64.0;
/// No interval is drawn so narrow that it vanishes.
const NARROWEST: f64 = 0.8;
const POINT_LENGTH: f64 = 5.0;
/// The strengths of a panel's colour for the mean and the highest posterior in a bin.
const MEAN: f64 = 0.6;
const HIGHEST: f64 = 0.25;

impl Plot<'_> {
    /// Draws the records that were added.
    pub fn picture(&self) -> Picture {
        let mut sheet = Sheet {
            plot: self,
            canvas: Canvas::default(),
            top: 0.0,
            has_shares: false,
            captions: Vec::new(),
        };
        for (panel, tracks) in self.panels.list.iter().zip(&self.tracks) {
            sheet.panel(panel, tracks);
        }
        if !self.other_truth.is_empty() {
            sheet.top += 2.0 * LANE_GAP;
            sheet.lane("annotation", &self.other_truth, INK);
        }
        let shares =
            "Where intervals are too many to draw, the height is the share that they cover.";
        sheet.note(sheet.has_shares, shares);
        values::draw(&mut sheet);
        sheet.axis();
        sheet.legend();
        let title = format!("{} on {}", shown(&self.model.tables().name), sheet.place());
        sheet.canvas.finish(&title)
    }
}

impl Sheet<'_> {
    /// What the title says that the plot is of.
    fn place(&self) -> String {
        let plot = self.plot;
        let ([only], 1) = (&plot.stretches[..], plot.records) else {
            let records = counted(plot.records, "record");
            return format!("{records}, {}", counted(plot.length, self.unit()));
        };
        let bases = match &plot.coordinates {
            Some(coordinates) => coordinates.bases(&only.range),
            None => only.offset..only.offset + only.range.len(),
        };
        let (from, to) = (grouped(bases.start + 1), grouped(bases.end));
        match only.name == "1" && plot.coordinates.is_none() && !plot.values.is_empty() {
            true => format!("rows {from}-{to}"),
            false => format!("{}:{from}-{to}", shown(&only.name)),
        }
    }

    fn panel(&mut self, panel: &Panel, tracks: &Tracks) {
        let (plot, color) = (self.plot, panel.color);
        let strand = match panel.strand {
            Strand::None => "",
            Strand::Plus => ", plus strand",
            Strand::Minus => ", minus strand",
        };
        let title = shown(&panel.name) + strand;
        self.canvas.text(at(0.0, self.top + 18.0), &title, NAME);
        let frame = Rect::new(at(0.0, self.top + 31.0), at(WIDTH, POSTERIOR_HEIGHT));
        if !plot.gaps.is_empty() {
            let is_gap = |bin| f64::from(2 * plot.gaps.cover.get(bin).count >= plot.width);
            self.area(frame, is_gap, FAINT.tint(0.5));
        }
        let canvas = &mut self.canvas;
        for (share, text) in [(0.0, "1"), (0.5, ""), (1.0, "0")] {
            let y = frame.min.y + share * POSTERIOR_HEIGHT;
            canvas.gridline(y, WIDTH, "");
            canvas.text(at(-8.0, y + 3.0 - 6.0 * share), text, SMALL.right());
        }
        canvas.text(at(-8.0, frame.centre().y), "posterior", SMALL.right());
        let posterior = &tracks.posterior;
        if plot.width > 1 {
            self.area(frame, |bin| posterior.get(bin).highest, color.tint(HIGHEST));
        }
        self.area(frame, |bin| posterior.get(bin).mean(), color.tint(MEAN));
        self.top = frame.max.y;
        self.lane("Viterbi", &tracks.decoded, color);
        // If only the other strand is annotated, this one gets an empty lane.
        let mut panels = plot.panels.list.iter().zip(&plot.tracks);
        if panels.any(|(other, tracks)| other.name == panel.name && !tracks.truth.is_empty()) {
            self.lane("annotation", &tracks.truth, INK);
        }
    }

    fn lane(&mut self, name: &str, lane: &Lane, color: Color) {
        let (frame, Plot { width, length, .. }) = (self.start_lane(name), self.plot);
        if let Some(marks) = lane.marks() {
            return marks.iter().for_each(|mark| self.mark(mark, frame, color));
        }
        // A bin that holds anything at all shows.
        let share = |bin: usize| match lane.cover.get(bin).count {
            0 => 0.0,
            count => (count as f64 / (length - bin * width).min(*width) as f64).max(0.1),
        };
        self.area(frame, share, color);
        self.has_shares = true;
    }

    /// A box that points along its strand, with a line back to the part before it.
    fn mark(&mut self, mark: &Mark, frame: Rect, color: Color) {
        let left = self.x(mark.range.start);
        let right = self.x(mark.range.end).max(left + NARROWEST);
        let (top, middle, bottom) = (frame.min.y, frame.centre().y, frame.max.y);
        if let Some(end) = mark.joined_to {
            (self.canvas).rule(at(self.x(end), middle), at(left, middle), color);
        }
        let is_wide = right - left > POINT_LENGTH;
        let (tail, neck, tip) = match mark.strand {
            Strand::Plus if is_wide => (left, right - POINT_LENGTH, right),
            Strand::Minus if is_wide => (right, left + POINT_LENGTH, left),
            _ => {
                let (min, max) = (at(left, top), at(right, bottom));
                return self.canvas.fill(Rect { min, max }, color);
            }
        };
        let corners = [
            at(tip, middle),
            at(neck, top),
            at(tail, top),
            at(tail, bottom),
            at(neck, bottom),
            at(tip, middle),
        ];
        self.canvas
            .line(&corners, Paint::fill(color).outlined(PAPER, 0.6));
    }

    fn axis(&mut self) {
        let plot = self.plot;
        let pitch = WIDTH / plot.length as f64;
        if plot.letters.len() == plot.length && PLAIN.widest(&plot.letters) < pitch + 0.6 {
            for (index, letter) in plot.letters.iter().enumerate() {
                let place = at((index as f64 + 0.5) * pitch, self.top + 14.0);
                (self.canvas).text(place, letter, SMALL.colored(INK).centred());
            }
            self.top += 16.0;
        }
        let y = self.top + 10.0;
        self.canvas.rule(at(0.0, y), at(WIDTH, y), GREY);
        if let Some(coordinates) = &plot.coordinates {
            return self.genome_ticks(coordinates, y);
        }
        for stretch in &plot.stretches {
            if plot.records == 1 {
                let (first, last) = (stretch.offset + 1, stretch.offset + plot.length);
                let count = (WIDTH / (SMALL.measure(&grouped(last)).x + 30.0)) as usize;
                for (position, text) in ticks(first as f64, last as f64, count, 1.0) {
                    self.tick(at((position - first as f64 + 0.5) * pitch, y), &text);
                }
                continue;
            }
            let (left, right) = (self.x(stretch.range.start), self.x(stretch.range.end));
            self.tick(at(left, y), "");
            self.tick(at(right, y), "");
            let name = shown(&stretch.name);
            if SMALL.measure(&name).x + 6.0 < right - left {
                self.canvas
                    .text(at((left + right) / 2.0, y + 14.0), &name, SMALL.centred());
            }
        }
    }

    /// Rows are evenly spaced, so round coordinates need not be. Those that would collide are left out.
    fn genome_ticks(&mut self, coordinates: &Coordinates, y: f64) {
        let bases = coordinates.bases(&(0..coordinates.len()));
        let room = SMALL.measure(&grouped(bases.end)).x + 10.0;
        let (count, mut free) = ((WIDTH / (room + 20.0)) as usize, 0.0);
        for (base, text) in ticks(bases.start as f64, bases.end as f64, count, 1.0) {
            let position = coordinates.positions(&(0..base as usize)).end;
            // A tick in a long stretch without rows stands at the next row, and names that row's base.
            let next = coordinates
                .iter_from(position)
                .next()
                .map_or(0, |it| it.start);
            let is_in_hole = next > base as usize + bases.len() / (10 * count.max(1));
            let x = self.x(position);
            if x >= free {
                self.tick(at(x, y), &if is_in_hole { grouped(next) } else { text });
                free = x + room;
            }
        }
    }

    fn tick(&mut self, place: Point, text: &str) {
        self.canvas.rule(place, place + at(0.0, 5.0), GREY);
        self.canvas
            .text(place + at(0.0, 15.0), text, SMALL.centred());
    }

    fn legend(&mut self) {
        let plot = self.plot;
        let color = plot.panels.list.first().map_or(GREY, |panel| panel.color);
        let mut entries = Vec::new();
        let mut add = |text: &str, color| entries.push((text.to_owned(), Paint::fill(color)));
        if plot.width > 1 {
            let bin = counted(plot.width, self.unit());
            add(&format!("mean posterior of {bin}"), color.tint(MEAN));
            add("highest among them", color.tint(HIGHEST));
        } else {
            add("posterior", color.tint(MEAN));
        }
        add("Viterbi path", color);
        if plot.shows_annotation() {
            add("annotation", INK);
        }
        if !plot.gaps.is_empty() {
            add("assembly gap", FAINT.tint(0.5));
        }
        self.canvas.legend(entries);
        let more = listed(&plot.panels.left_out);
        let more = format!("There is no room for {more}; --only chooses among them.");
        self.note(!plot.panels.left_out.is_empty(), &more);
        (self.captions.iter()).for_each(|text| self.canvas.caption(text, SMALL));
    }
}
