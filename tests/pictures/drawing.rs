//! An SVG as a renderer lays it out, to check what a reader would notice.

use resvg::tiny_skia::{PathSegment, Point};
use resvg::usvg::{self, Font, FontData, FontKey, Node, Rect};

pub struct Drawing {
    size: usvg::Size,
    /// Each line of text, with the box around its ink.
    texts: Vec<(String, Rect)>,
    /// Points along the curved arrows.
    arrows: Vec<Point>,
    /// The outlines of a diagram's nodes.
    nodes: Vec<Rect>,
}

struct OneFont;

impl usvg::FontResolver for OneFont {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(dejavu::sans::regular(), 0))
    }
}

impl Drawing {
    /// Fails if any text is clipped or overlaps another, or an arrow runs through a node.
    #[track_caller]
    pub fn legible(svg: &str) -> Self {
        let resolvers = usvg::Resolvers {
            font: &OneFont,
            ..Default::default()
        };
        let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).unwrap();
        let mut drawing = Self {
            size: tree.size(),
            texts: Vec::new(),
            arrows: Vec::new(),
            nodes: Vec::new(),
        };
        tree.root()
            .children()
            .iter()
            .for_each(|node| drawing.collect(node));
        let page = Rect::from_xywh(0.0, 0.0, drawing.size.width(), drawing.size.height()).unwrap();
        for (index, (text, rect)) in drawing.texts.iter().enumerate() {
            let corners = [(rect.left(), rect.top()), (rect.right(), rect.bottom())];
            assert!(
                corners.iter().all(|&(x, y)| holds(page, Point { x, y })),
                "`{text}` is clipped"
            );
            for (other, place) in &drawing.texts[..index] {
                assert!(
                    rect.intersect(place).is_none(),
                    "`{text}` overlaps `{other}`"
                );
            }
        }
        for node in &drawing.nodes {
            // An arrow ends inside the box around a round node, but not near its middle.
            let margin = node.width().min(node.height()) / 4.0;
            let core = node.inset(margin, margin).unwrap();
            let is_frame = drawing
                .nodes
                .iter()
                .any(|other| other != node && other.intersect(node).is_some());
            assert!(
                is_frame || !drawing.arrows.iter().any(|&point| holds(core, point)),
                "an arrow crosses {node:?}"
            );
        }
        drawing
    }

    /// How many lines of text are exactly this.
    pub fn count(&self, text: &str) -> usize {
        self.texts.iter().filter(|(line, _)| line == text).count()
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.texts.iter().any(|(line, _)| line.contains(text))
    }

    fn collect(&mut self, node: &Node) {
        match node {
            Node::Group(group) => group
                .children()
                .iter()
                .for_each(|child| self.collect(child)),
            Node::Text(text) => {
                let line = text.chunks().iter().map(|chunk| chunk.text()).collect();
                self.texts.push((line, text.abs_stroke_bounding_box()));
            }
            Node::Path(path) => {
                let Some(stroke) = path.stroke() else { return };
                let data = path.data().clone().transform(path.abs_transform()).unwrap();
                match data.segments().collect::<Vec<_>>()[..] {
                    [PathSegment::MoveTo(a), PathSegment::CubicTo(b, c, d)] => {
                        self.arrows
                            .extend((0..=50).map(|step| along([a, b, c, d], step as f32 / 50.0)));
                    }
                    [.., PathSegment::Close] if stroke.width().get() >= 1.5 => {
                        self.nodes.push(data.bounds())
                    }
                    _ => {}
                }
            }
            Node::Image(_) => panic!("a picture embeds no image"),
        }
    }
}

fn holds(rect: Rect, point: Point) -> bool {
    (rect.left()..rect.right()).contains(&point.x) && (rect.top()..rect.bottom()).contains(&point.y)
}

fn along(controls: [Point; 4], t: f32) -> Point {
    let s = 1.0 - t;
    let weights = [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t];
    let terms = controls.iter().zip(weights);
    terms.fold(Point::zero(), |sum, (point, weight)| {
        sum + Point::from_xy(point.x * weight, point.y * weight)
    })
}
