//! The drawing of one node.

use super::body::Body;
use super::curve::Shape;
use super::graph::{Kind, Node};
use crate::render::canvas::{Canvas, NAME, PLAIN, Paint, SMALL};
use crate::render::geometry::{Point, Rect, at};
use crate::render::palette::{Color, FAINT, GREY, INK, PAPER};

const HEADING: f64 = 26.0;
const ROW: f64 = 16.0;
const PADDING: f64 = 9.0;
const RADIUS: f64 = 8.0;
/// The length of the bar of a probability of 1.
const BAR: f64 = 56.0;

/// A drawing around the origin, and the shape that arrows keep out of.
pub struct Drawn {
    pub canvas: Canvas,
    pub shape: Shape,
}

pub fn draw(node: &Node) -> Drawn {
    if node.body.is_empty() {
        pill(node)
    } else {
        framed(node, body(&node.body, node.color))
    }
}

fn pill(node: &Node) -> Drawn {
    let silent = Paint::fill(PAPER).outlined(GREY, 1.5);
    let (paint, pen, height) = match node.kind {
        Kind::Begin | Kind::End => (Paint::fill(INK), PLAIN.colored(PAPER), 28.0),
        Kind::Silent => (silent.dashed(true), NAME, 36.0),
        Kind::Emitting => (Paint::tinted(node.color, 2.0), NAME, 46.0),
        Kind::Elsewhere => (Paint::fill(FAINT.tint(0.3)), NAME.colored(GREY), 30.0),
    };
    let width = (pen.measure(&node.heading()).x + 22.0).max(height).ceil();
    let shape = Shape {
        rect: Rect::around(Point::default(), at(width, height)),
        radius: height / 2.0,
    };
    let mut canvas = Canvas::default();
    canvas.rect(shape.rect, shape.radius, paint);
    canvas.text(Point::default(), &node.heading(), pen.centred());
    Drawn { canvas, shape }
}

/// A box with the node's name over some contents.
pub fn framed(node: &Node, contents: Canvas) -> Drawn {
    let inner = contents.bounds();
    let width = (inner.size().x.max(NAME.measure(&node.heading()).x) + 2.0 * PADDING).ceil();
    let height = (HEADING + inner.size().y + 13.0).ceil();
    let (rect, radius) = (Rect::around(Point::default(), at(width, height)), RADIUS);
    let mut canvas = Canvas::default();
    canvas.rect(rect, radius, Paint::fill(node.color.tint(0.3)));
    let lower = Rect {
        min: rect.min + at(0.0, HEADING),
        ..rect
    };
    canvas.rect(lower, radius, Paint::fill(PAPER));
    canvas.fill(Rect::new(lower.min, at(width, radius)), PAPER);
    let outline = Paint::line(node.color, 2.0).dashed(node.kind == Kind::Silent);
    canvas.rect(rect, radius, outline);
    let top = at(0.0, rect.min.y + HEADING / 2.0 + 0.5);
    canvas.text(top, &node.heading(), NAME.centred());
    let shift = lower.centre() - inner.centre() - at(0.0, 0.5);
    canvas.place(contents, shift, None);
    let shape = Shape { rect, radius };
    Drawn { canvas, shape }
}

/// One column of probabilities is drawn with bars, and several as shaded cells.
fn body(body: &Body, color: Color) -> Canvas {
    let pen = SMALL.colored(INK);
    let mut canvas = Canvas::default();
    let values = body.rows.iter().flat_map(|(_, values)| values);
    let cells = values.map(|&value| body.cell(value));
    let width = pen.widest(cells.chain(body.columns.iter().cloned())) + 8.0;
    let x = |column: usize| (column as f64 + 0.5) * width;
    for (column, symbol) in body.columns.iter().enumerate() {
        canvas.text(at(x(column), -ROW), symbol, pen.centred());
    }
    for (row, (key, values)) in body.rows.iter().enumerate() {
        let y = row as f64 * ROW;
        canvas.text(at(-5.0, y), key, pen.right());
        for (column, &value) in values.iter().enumerate() {
            let centre = at(x(column), y);
            if body.columns.is_empty() {
                let bar = |share: f64| Rect::new(at(0.0, y - 6.5), at(BAR * share, 13.0));
                canvas.fill(bar(1.0), FAINT.tint(0.2));
                canvas.fill(bar(value), color.tint(0.45));
                canvas.text(at(BAR - 3.0, y), &body.cell(value), pen.right());
            } else {
                let shade = color.tint(value.min(0.55));
                canvas.fill(Rect::around(centre, at(width - 1.0, ROW - 1.0)), shade);
                canvas.text(centre, &body.cell(value), pen.centred());
            }
        }
    }
    let middle = canvas.bounds().centre().x;
    let left = middle - pen.widest(&body.tracks) / 2.0;
    let tracks = body.tracks.iter().map(|line| (line, left, pen));
    let notes = body.notes.iter().map(|it| (it, middle, SMALL.centred()));
    for (row, (text, x, pen)) in (body.rows.len()..).zip(tracks.chain(notes)) {
        canvas.text(at(x, row as f64 * ROW), text, pen);
    }
    canvas
}
