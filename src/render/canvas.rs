//! Shapes and text to SVG and PNG. A canvas grows to hold whatever is drawn, so nothing is clipped.

use super::geometry::{Point, Rect, at, rounded};
use super::palette::{Color, FAINT, GREY, INK, PAPER};
use itertools::Itertools;
use resvg::tiny_skia;
use resvg::usvg::{self, FontKey};
use std::sync::LazyLock;
use svg::node::element::{Element, Text, Title};
use svg::{Document, Node};

/// Text is measured in the first of these. The others are no wider.
const FONTS: &str = "DejaVu Sans, Verdana, Arial, sans-serif";
const MARGIN: f64 = 18.0;
/// A PNG has this many pixels across for each of the SVG's, unless that makes it too large.
const PNG_SCALE: f32 = 2.0;
const MOST_PIXELS: f32 = 40e6;
/// How many characters of a name are shown.
const LONGEST_NAME: usize = 32;

pub const TITLE: Pen = Pen {
    size: 16.0,
    color: INK,
    align: 0.0,
};
pub const NAME: Pen = Pen {
    size: 14.0,
    ..TITLE
};
pub const PLAIN: Pen = Pen {
    size: 12.0,
    ..TITLE
};
pub const SMALL: Pen = Pen {
    size: 11.0,
    color: GREY,
    align: 0.0,
};

static FACE: LazyLock<ttf_parser::Face> = LazyLock::new(|| {
    ttf_parser::Face::parse(dejavu::sans::regular(), 0).expect("the built-in font is sound")
});

/// A finished drawing.
pub struct Picture {
    svg: String,
}

impl Picture {
    /// The picture as an SVG file.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// The picture as a PNG file, in the built-in font.
    pub fn png(&self) -> Vec<u8> {
        let resolvers = usvg::Resolvers {
            font: &BuiltInFont,
            ..Default::default()
        };
        let tree = usvg::Tree::from_str(&self.svg, &usvg::Options::default(), &resolvers);
        let tree = tree.expect("a canvas writes sound SVG");
        let (width, height) = (tree.size().width(), tree.size().height());
        let scale = PNG_SCALE.min((MOST_PIXELS / (width * height)).sqrt());
        let pixels = |length: f32| (length * scale).ceil() as u32;
        let pixmap = tiny_skia::Pixmap::new(pixels(width), pixels(height));
        let mut pixmap = pixmap.expect("a picture has a margin, and a bounded size");
        let transform = tiny_skia::Transform::from_scale(scale, scale);
        resvg::render(&tree, transform, &mut pixmap.as_mut());
        pixmap.encode_png().expect("writing to memory cannot fail")
    }
}

struct BuiltInFont;

impl usvg::FontResolver for BuiltInFont {
    fn select_font(&self, _: &usvg::Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData::new(dejavu::sans::regular(), 0))
    }
}

/// How text is set.
#[derive(Clone, Copy)]
pub struct Pen {
    size: f64,
    color: Color,
    /// The share of the text that lies left of its place.
    align: f64,
}

impl Pen {
    pub fn centred(self) -> Self {
        Self { align: 0.5, ..self }
    }

    pub fn right(self) -> Self {
        Self { align: 1.0, ..self }
    }

    pub fn colored(self, color: Color) -> Self {
        Self { color, ..self }
    }

    pub fn measure(self, text: &str) -> Point {
        let em = FACE.units_per_em();
        let advance = |character| FACE.glyph_hor_advance(FACE.glyph_index(character)?);
        // What the font lacks, such as Chinese, is mostly square.
        let units = text.chars().map(|it| f64::from(advance(it).unwrap_or(em)));
        at(units.sum::<f64>() * self.size / f64::from(em), self.size)
    }

    /// The width of the widest of some texts.
    pub fn widest(self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
        let widths = texts.into_iter().map(|text| self.measure(text.as_ref()).x);
        widths.fold(0.0, f64::max)
    }
}

/// How a shape is filled and outlined.
#[derive(Clone, Copy, Default)]
pub struct Paint {
    fill: Option<Color>,
    line: Option<(Color, f64)>,
    dashed: bool,
}

impl Paint {
    pub fn fill(color: Color) -> Self {
        Self {
            fill: Some(color),
            ..Self::default()
        }
    }

    pub fn line(color: Color, width: f64) -> Self {
        Self::default().outlined(color, width)
    }

    /// A light ground inside an outline of the full colour, as states have.
    pub fn tinted(color: Color, width: f64) -> Self {
        Self::fill(color.tint(0.3)).outlined(color, width)
    }

    pub fn outlined(self, color: Color, width: f64) -> Self {
        Self {
            line: Some((color, width)),
            ..self
        }
    }

    pub fn dashed(self, dashed: bool) -> Self {
        Self { dashed, ..self }
    }

    fn element(self, name: &str) -> Element {
        let mut element = Element::new(name);
        let fill = self.fill.map_or("none".into(), |color| color.to_string());
        element.assign("fill", fill);
        if let Some((color, width)) = self.line {
            element.assign("stroke", color.to_string());
            element.assign("stroke-width", rounded(width));
        }
        if self.dashed {
            element.assign("stroke-dasharray", "5 3");
        }
        element
    }
}

/// A drawing under way.
#[derive(Default)]
pub struct Canvas {
    elements: Vec<Box<dyn Node>>,
    bounds: Option<Rect>,
}

impl Canvas {
    pub fn bounds(&self) -> Rect {
        self.bounds.unwrap_or_default()
    }

    fn add(&mut self, element: impl Node, bounds: Rect) {
        self.elements.push(Box::new(element));
        self.bounds = Some(self.bounds.unwrap_or(bounds).union(bounds));
    }

    /// Sets a line of text, with its middle at the height of `place`.
    pub fn text(&mut self, place: Point, text: &str, pen: Pen) {
        if text.is_empty() {
            return;
        }
        let mut element = Text::new(printable(text))
            .set("x", rounded(place.x))
            .set("y", rounded(place.y + 0.36 * pen.size))
            .set("font-size", pen.size)
            .set("fill", pen.color.to_string());
        if pen.align > 0.0 {
            let anchor = if pen.align < 1.0 { "middle" } else { "end" };
            element.assign("text-anchor", anchor);
        }
        let size = pen.measure(text);
        let corner = place - at(size.x * pen.align, size.y / 2.0);
        self.add(element, Rect::new(corner, size));
    }

    /// Draws a box with square corners and no outline.
    pub fn fill(&mut self, rect: Rect, color: Color) {
        self.rect(rect, 0.0, Paint::fill(color));
    }

    pub fn rect(&mut self, rect: Rect, radius: f64, paint: Paint) {
        let mut element = paint.element("rect");
        element.assign("x", rounded(rect.min.x));
        element.assign("y", rounded(rect.min.y));
        element.assign("width", rounded(rect.size().x));
        element.assign("height", rounded(rect.size().y));
        if radius > 0.0 {
            element.assign("rx", rounded(radius));
        }
        self.add(element, rect);
    }

    /// Draws SVG path data that stays within `bounds`.
    pub fn path(&mut self, data: String, bounds: Rect, paint: Paint) {
        let mut element = paint.element("path");
        element.assign("d", data);
        self.add(element, bounds);
    }

    /// Draws straight lines through some points.
    pub fn line(&mut self, points: &[Point], paint: Paint) {
        if let Some(bounds) = points.iter().copied().map(Rect::of).reduce(Rect::union) {
            self.path(format!("M{}", points.iter().join(" ")), bounds, paint);
        }
    }

    /// Draws a thin line between two points.
    pub fn rule(&mut self, from: Point, to: Point, color: Color) {
        self.line(&[from, to], Paint::line(color, 1.0));
    }

    /// Draws a faint line across a chart, with its value on the left.
    pub fn gridline(&mut self, y: f64, width: f64, value: &str) {
        self.rule(at(0.0, y), at(width, y), FAINT.tint(0.6));
        self.text(at(-8.0, y), value, SMALL.right());
    }

    /// Draws the head of an arrow, from the middle of its base to its tip.
    pub fn arrowhead(&mut self, base: Point, tip: Point, color: Color) {
        let wing = (tip - base).left() * 0.42;
        self.line(&[tip, base + wing, base - wing], Paint::fill(color));
    }

    pub fn arrow(&mut self, from: Point, to: Point, color: Color, width: f64) {
        let base = to - (to - from).unit() * head_length(width);
        self.line(&[from, base], Paint::line(color, width));
        self.arrowhead(base, to, color);
    }

    /// Draws another canvas, moved by `shift`, with the text that a browser shows on pointing at it.
    pub fn place(&mut self, other: Self, shift: Point, hint: Option<&str>) {
        let Some(bounds) = other.bounds else { return };
        let mut group = Element::new("g");
        if shift != Point::default() {
            group.assign("transform", format!("translate({shift})"));
        }
        if let Some(hint) = hint {
            group.append(Title::new(printable(hint)));
        }
        group.get_children_mut().extend(other.elements);
        self.add(group, bounds.moved(shift));
    }

    /// Draws another canvas under this one, flush left.
    pub fn stack(&mut self, other: Self, gap: f64) {
        let corner = at(self.bounds().min.x, self.bounds().max.y + gap);
        let shift = corner - other.bounds().min;
        self.place(other, at(shift.x.round(), shift.y.round()), None);
    }

    /// Adds a line of text under everything else.
    pub fn caption(&mut self, text: &str, pen: Pen) {
        let Rect { min, max } = self.bounds();
        self.text(at(min.x, max.y + 14.0), text, pen);
    }

    /// Adds rows of swatches and their meanings under everything else.
    pub fn legend(&mut self, entries: impl IntoIterator<Item = (String, Paint)>) {
        let Rect { min, max } = self.bounds();
        let mut place = at(min.x, max.y + 22.0);
        for (text, paint) in entries {
            let width = 20.0 + PLAIN.measure(&text).x;
            if place.x > min.x && place.x + width > max.x {
                place = at(min.x, place.y + 20.0);
            }
            self.rect(Rect::new(place - at(0.0, 6.0), at(14.0, 12.0)), 2.0, paint);
            self.text(place + at(20.0, 0.0), &text, PLAIN);
            place.x += width + 20.0;
        }
    }

    /// Puts the drawing on white paper, under its title.
    pub fn finish(mut self, title: &str) -> Picture {
        self.text(self.bounds().min - at(0.0, 22.0), title, TITLE);
        let Rect { min, max } = self.bounds().grown(MARGIN);
        let (left, top) = (rounded(min.x).floor(), rounded(min.y).floor());
        let (width, height) = (rounded(max.x).ceil() - left, rounded(max.y).ceil() - top);
        let drawing = std::mem::take(&mut self.elements);
        let paper = Rect::new(at(left, top), at(width, height)).grown(-0.5);
        let paint = Paint::fill(PAPER).outlined(FAINT.tint(0.6), 1.0);
        self.rect(paper, 8.0, paint);
        let mut document = Document::new()
            .set("viewBox", (left, top, width, height))
            .set("width", width)
            .set("height", height)
            .set("font-family", FONTS)
            .set("stroke-linejoin", "round")
            .add(Title::new(printable(title)));
        for element in self.elements.into_iter().chain(drawing) {
            document.append(element);
        }
        let svg = format!("{document}\n");
        Picture { svg }
    }
}

/// The length of the head of an arrow whose line has this width.
pub fn head_length(width: f64) -> f64 {
    6.0 + 1.8 * width
}

/// Text without the characters that XML forbids or a terminal obeys.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(is_unsafe, "\u{fffd}")
}

/// A name as it is shown. A long one loses its middle, since names often differ only at the end.
pub fn shown(name: &str) -> String {
    let characters: Vec<char> = printable(name).chars().collect();
    if characters.len() <= LONGEST_NAME {
        return characters.iter().collect();
    }
    let (head, rest) = characters.split_at(20);
    let tail = &rest[characters.len() + 1 - LONGEST_NAME..];
    head.iter().chain(&['…']).chain(tail).collect()
}
