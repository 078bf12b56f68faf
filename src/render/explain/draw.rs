//! An explanation as a picture: a trellis, or one path as a chain.

use super::explanation::{Explanation, Work};
use super::product::Product;
use super::question::Method;
use super::table::{Cell, Row, Table};
use crate::render::canvas::{Canvas, NAME, PLAIN, Paint, Picture, SMALL, head_length, shown};
use crate::render::geometry::{Point, Rect, at};
use crate::render::grid::wrapped;
use crate::render::palette::{FAINT, GREY, INK, PAPER};
use std::ops::Range;

/// A longer sequence goes on in a new band.
const BAND_WIDTH: f64 = 1080.0;
const CELL_HEIGHT: f64 = 26.0;
/// The height of a column's symbol, and how far above that its position is.
const HEADING: f64 = -32.0;
const POSITION: f64 = 18.0;
/// A trellis of up to this many rows has room for every transition.
const FEW_ROWS: usize = 10;

impl Explanation {
    /// The explanation as a trellis, or one path as a chain.
    pub fn picture(&self) -> Picture {
        let mut canvas = Canvas::default();
        match &self.work {
            Work::Table(table) => {
                let trellis = Trellis::new(self, table);
                let columns = table.first_column()..self.symbols.len();
                let overlap = usize::from(table.method != Method::Posterior);
                bands(columns, trellis.pitch.x, overlap)
                    .for_each(|band| canvas.stack(trellis.band(band), 26.0));
            }
            Work::Product(product) => {
                let chain = Chain::new(self, product);
                bands(0..product.steps.len() + 1, chain.pitch, 1)
                    .for_each(|band| canvas.stack(chain.band(band), 26.0));
            }
        }
        for (sentences, pen, gap) in [(&self.conclusions, NAME, 18.0), (&self.notes, SMALL, 10.0)] {
            let mut paragraph = Canvas::default();
            let lines = sentences.iter().flat_map(|sentence| wrapped(sentence));
            lines.for_each(|line| paragraph.caption(&line, pen));
            canvas.stack(paragraph, gap);
        }
        canvas.finish(&self.title)
    }

    /// Writes a column's symbol at `place`, and its position `apart` below that.
    fn draw_heading(&self, canvas: &mut Canvas, column: usize, place: Point, apart: f64) {
        let [position, symbol] = self.heading(column);
        canvas.text(place, &symbol, NAME.centred());
        canvas.text(place + at(0.0, apart), &position, SMALL.centred());
    }
}

/// Runs of columns of about one length. Each begins with the last `overlap` of the one before.
fn bands(columns: Range<usize>, pitch: f64, overlap: usize) -> impl Iterator<Item = Range<usize>> {
    let fresh = columns.len().saturating_sub(overlap).max(1);
    let count = fresh.div_ceil(((BAND_WIDTH / pitch) as usize).max(2) - overlap);
    let length = fresh.div_ceil(count);
    let starts = (columns.start..columns.start + fresh).step_by(length);
    starts.map(move |start| start..columns.end.min(start + length + overlap))
}

struct Trellis<'a> {
    explanation: &'a Explanation,
    table: &'a Table,
    /// For each row of the table, how many are shown above it, if it is shown.
    levels: Vec<Option<usize>>,
    width: f64,
    pitch: Point,
}

impl<'a> Trellis<'a> {
    fn new(explanation: &'a Explanation, table: &'a Table) -> Self {
        let mut levels = vec![None; table.rows.len()];
        for (level, (row, _)) in table.shown().enumerate() {
            levels[row] = Some(level);
        }
        let cells = table.shown().flat_map(|it| it.1.cells.iter().flatten());
        let values = PLAIN.widest(cells.map(|&cell| table.text(cell, explanation.scale)));
        let symbols = NAME.widest(explanation.symbols.iter().map(|symbol| shown(symbol)));
        let width = (values.max(symbols) + 12.0).ceil();
        // Steep arrows run together, so more rows get a wider gutter.
        let gap = match (table.method, table.shown().count()) {
            (Method::Posterior, _) => at(5.0, 5.0),
            (_, rows @ ..=FEW_ROWS) => at(12.0 + 8.0 * rows.max(3) as f64, 22.0),
            _ => at(44.0, 7.0),
        };
        Self {
            explanation,
            table,
            levels,
            width,
            pitch: at(width, CELL_HEIGHT) + gap,
        }
    }

    fn rect(&self, (column, row): (usize, usize)) -> Option<Rect> {
        let level = self.levels[row]? as f64;
        let centre = at(column as f64 * self.pitch.x, level * self.pitch.y);
        Some(Rect::around(centre, at(self.width, CELL_HEIGHT)))
    }

    fn live(&self, column: usize) -> impl Iterator<Item = (usize, &Row, Cell)> {
        let rows = self.table.shown();
        let cells = rows.filter_map(move |(index, row)| Some((index, row, row.cells[column]?)));
        cells.filter(|(_, _, cell)| cell.ln.is_finite())
    }

    fn band(&self, columns: Range<usize>) -> Canvas {
        let mut canvas = Canvas::default();
        let left = columns.start as f64 * self.pitch.x - self.width / 2.0 - 14.0;
        canvas.text(at(left, HEADING - POSITION), "position", SMALL.right());
        canvas.text(at(left, HEADING), &self.explanation.observed, SMALL.right());
        for (level, (_, row)) in self.table.shown().enumerate() {
            let pen = if row.emits { NAME } else { NAME.colored(GREY) };
            let place = at(left, level as f64 * self.pitch.y);
            canvas.text(place, &shown(&row.name), pen.right());
        }
        let mut arrows = Vec::from_iter(columns.clone().flat_map(|column| self.arrows(column)));
        arrows.retain(|&(_, [from, _])| from.0 >= columns.start);
        arrows.sort_by_key(|&(is_marked, _)| is_marked);
        for (is_marked, [from, to]) in arrows {
            if let Some((from, to)) = self.rect(from).zip(self.rect(to)) {
                self.arrow(&mut canvas, from, to, is_marked);
            }
        }
        for column in columns {
            let place = at(column as f64 * self.pitch.x, HEADING);
            (self.explanation).draw_heading(&mut canvas, column, place, -POSITION);
            self.column(&mut canvas, column);
        }
        canvas
    }

    /// Into the cells of a column: Viterbi's pointers, or the transitions that a sum runs over.
    fn arrows(&self, column: usize) -> Vec<(bool, [(usize, usize); 2])> {
        let table = self.table;
        let is_summed = matches!(table.method, Method::Forward | Method::Backward)
            && table.shown().count() <= FEW_ROWS;
        let mut arrows = Vec::new();
        for (to, row, cell) in self.live(column) {
            let is_marked = table.marked.contains(&(column, to));
            arrows.extend(cell.from.map(|from| (is_marked, [from, (column, to)])));
            let before = column.checked_sub(usize::from(row.emits));
            if let Some(before) = before.filter(|_| is_summed && cell.fits_symbol) {
                let sources = self.live(before).map(|(from, ..)| from);
                let sources = sources.filter(|&from| table.links.contains(&(from, to)));
                arrows.extend(sources.map(|from| (false, [(before, from), (column, to)])));
            }
        }
        arrows
    }

    /// Arrows keep to the gutters, so none passes through a cell.
    fn arrow(&self, canvas: &mut Canvas, from: Rect, to: Rect, is_marked: bool) {
        let (color, width) = match is_marked {
            true => (INK, 2.0),
            false => (GREY.tint(0.6), 0.9),
        };
        let slope = (to.centre().y - from.centre().y).clamp(-6.0, 6.0);
        let start = at(from.max.x + 1.0, from.centre().y + slope);
        if from.min.x == to.min.x {
            let (tip, out) = (at(to.max.x + 1.0, to.centre().y - slope), at(18.0, 0.0));
            let base = tip + at(head_length(width), 0.0);
            let data = format!("M{start}C{} {} {base}", start + out, base + out * 0.6);
            let bounds = Rect::of(start).union(Rect::of(base + out * 0.5));
            canvas.path(data, bounds, Paint::line(color, width));
            return canvas.arrowhead(base, tip, color);
        }
        let finish = at(to.min.x - 1.5, to.centre().y - slope);
        match self.table.method {
            Method::Backward => canvas.arrow(finish, start, color, width),
            _ => canvas.arrow(start, finish, color, width),
        }
    }

    /// The shade of a cell is its share of the column.
    fn column(&self, canvas: &mut Canvas, column: usize) {
        let emitting = || self.live(column).filter(|it| it.1.emits).map(|it| it.2.ln);
        let top = emitting().fold(f64::NEG_INFINITY, f64::max);
        let total: f64 = emitting().map(|ln| (ln - top).exp()).sum();
        for (index, row) in self.table.shown() {
            let Some((cell, rect)) = row.cells[column].zip(self.rect((column, index))) else {
                continue;
            };
            let text = self.table.text(cell, self.explanation.scale);
            if !cell.ln.is_finite() {
                canvas.text(rect.centre(), &text, SMALL.centred());
                continue;
            }
            let shade = 0.05 + 0.5 * (cell.ln - top).exp() / total;
            let (fill, line) = match row.emits {
                true => (row.color.tint(shade), row.color),
                false => (PAPER, FAINT),
            };
            let paint = match self.table.marked.contains(&(column, index)) {
                true => Paint::fill(fill).outlined(INK, 2.0),
                false => Paint::fill(fill).outlined(line, 1.0),
            };
            canvas.rect(rect, 6.0, paint);
            canvas.text(rect.centre(), &text, PLAIN.centred());
        }
    }
}

/// A path's states in a row, each with an arrow down to its symbol.
struct Chain<'a> {
    explanation: &'a Explanation,
    product: &'a Product,
    width: f64,
    pitch: f64,
}

impl<'a> Chain<'a> {
    fn new(explanation: &'a Explanation, product: &'a Product) -> Self {
        let symbols = explanation.symbols.iter().map(String::as_str);
        let names = NAME.widest(product.path().chain(symbols).map(shown));
        let width = (names + 18.0).max(50.0).ceil();
        let factors = (product.steps.iter()).flat_map(|it| [it.transition.ln(), it.ln_emission]);
        let factors = PLAIN.widest(factors.map(|ln| explanation.scale.text(ln)));
        let pitch = width + factors.max(24.0).ceil() + 18.0;
        Self {
            explanation,
            product,
            width,
            pitch,
        }
    }

    fn band(&self, columns: Range<usize>) -> Canvas {
        let mut canvas = Canvas::default();
        let factor = |ln: f64| self.explanation.scale.text(ln);
        for column in columns.clone() {
            let centre = at(column as f64 * self.pitch, 0.0);
            let step = column.checked_sub(1).map(|it| &self.product.steps[it]);
            let (paint, pen) = match step.filter(|step| step.emission.is_some()) {
                Some(step) => (Paint::tinted(step.color, 2.0), NAME),
                None => (Paint::fill(INK), PLAIN.colored(PAPER)),
            };
            canvas.rect(Rect::around(centre, at(self.width, 34.0)), 17.0, paint);
            let name = shown(step.map_or("begin", |step| &step.state));
            canvas.text(centre, &name, pen.centred());
            let Some(step) = step.filter(|_| column > columns.start) else {
                continue;
            };
            let rim = at(self.width / 2.0 + 2.0, 0.0);
            let before = centre - at(self.pitch, 0.0);
            canvas.arrow(before + rim, centre - rim, GREY, 1.4);
            let above = before.towards(centre, 0.5) - at(0.0, 14.0);
            canvas.text(above, &factor(step.transition.ln()), PLAIN.centred());
            if step.emission.is_some() {
                let below = |distance| centre + at(0.0, distance);
                canvas.arrow(below(19.0), below(62.0), step.color, 1.4);
                canvas.text(centre + at(7.0, 38.0), &factor(step.ln_emission), PLAIN);
                (self.explanation).draw_heading(&mut canvas, column, below(75.0), POSITION);
            }
        }
        canvas
    }
}
