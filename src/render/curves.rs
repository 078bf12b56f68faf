//! The learning curves of a training run.

use super::axis::ticks;
use super::canvas::{Canvas, PLAIN, Paint, Picture, SMALL, shown};
use super::geometry::{Point, Rect, at};
use super::palette::{Color, GREY};
use crate::analysis::number::{counted, fixed};

const SIZE: Point = at(600.0, 280.0);
/// A longer curve is drawn through this many of its steps.
const MOST_POINTS: usize = 1200;
/// A first update that gains this many times as much as all the others is drawn only in part.
const LEAP: f64 = 100.0;

/// Draws ln P at each step of each start, with the start that was kept in colour.
pub fn learning_curves(name: &str, curves: &[Vec<f64>], best: usize) -> Picture {
    // A random or a poor start begins so low that it would flatten the rest of every curve.
    let values = || {
        curves.iter().enumerate().flat_map(|(start, curve)| {
            let is_poor = matches!(curve[..], [first, second, .., last] if second - first > LEAP * (last - second).max(1.0));
            let is_cut = (start > 0 || is_poor) && thinned(curve).count() > 1;
            thinned(curve).skip(is_cut.into()).map(|(_, ln_p)| ln_p)
        })
    };
    let low = values().reduce(f64::min).unwrap_or(-1.0);
    let high = values().reduce(f64::max).unwrap_or(0.0);
    let room = (0.05 * (high - low)).max(0.01);
    let (low, high) = (low - room, high + room);
    let steps = curves.iter().map(Vec::len).fold(2, usize::max) as f64 - 1.0;
    let place =
        |step: f64, ln_p: f64| at(SIZE.x * step / steps, SIZE.y * (high - ln_p) / (high - low));

    let mut canvas = Canvas::default();
    for (ln_p, text) in ticks(low, high, 7, 0.0) {
        canvas.gridline(place(0.0, ln_p).y, SIZE.x, &text);
    }
    for (step, text) in ticks(0.0, steps, 10, 1.0) {
        let foot = place(step, low);
        canvas.rule(foot, foot + at(0.0, 4.0), GREY);
        canvas.text(foot + at(0.0, 14.0), &text, SMALL.centred());
    }
    let axes = [at(0.0, 0.0), at(0.0, SIZE.y), SIZE];
    canvas.line(&axes, Paint::line(GREY, 1.0));
    canvas.text(at(-8.0, -14.0), "ln P", PLAIN.right());
    canvas.text(at(SIZE.x / 2.0, SIZE.y + 34.0), "updates", PLAIN.centred());

    let (kept, other) = (Color::numbered(0), GREY.tint(0.55));
    let others = (0..curves.len()).filter(|&start| start != best);
    for start in others.chain((best < curves.len()).then_some(best)) {
        let (color, width) = match start == best {
            true => (kept, 2.5),
            false => (other, 1.2),
        };
        let points = thinned(&curves[start]).map(|(step, ln_p)| place(step as f64, ln_p));
        let mut points = Vec::from_iter(points);
        if let [first, second, ..] = &mut points[..]
            && first.y > SIZE.y
        {
            *first = first.towards(*second, (first.y - SIZE.y) / (first.y - second.y));
        }
        canvas.line(&points, Paint::line(color, width));
        if let Some(&last) = points.last() {
            let radius = width + 1.5;
            canvas.rect(Rect::of(last).grown(radius), radius, Paint::fill(color));
        }
    }
    let reached = curves.get(best).and_then(|curve| curve.last());
    let reached = reached.map(|&ln_p| (format!("kept: ln P = {}", fixed(ln_p, 3)), kept));
    let rest = (curves.len() > 1).then(|| (counted(curves.len() - 1, "other start"), other));
    let entries = reached.into_iter().chain(rest);
    canvas.legend(entries.map(|(text, color)| (text, Paint::fill(color))));
    canvas.finish(&format!("Training {}", shown(name)))
}

fn thinned(curve: &[f64]) -> impl Iterator<Item = (usize, f64)> {
    let stride = curve.len().div_ceil(MOST_POINTS);
    let is_drawn = move |step: usize| step.is_multiple_of(stride) || step + 1 == curve.len();
    (curve.iter().copied().enumerate())
        .filter(move |&(step, ln_p)| is_drawn(step) && ln_p.is_finite())
}
