//! The shapes of nodes, and the curves of the arrows between them.

use crate::render::geometry::{Point, Rect, at};

/// A curve is judged as this many straight pieces.
const PIECES: usize = 14;
/// An arrow stops this far short of its nodes.
const CLEARANCE: f64 = 1.5;

/// A box with round corners.
#[derive(Clone, Copy)]
pub struct Shape {
    pub rect: Rect,
    pub radius: f64,
}

impl Shape {
    fn holds(self, point: Point) -> bool {
        let offset = point - self.rect.centre();
        let core = self.rect.grown(-self.radius).size() * 0.5;
        let beyond = |offset: f64, core: f64| (offset.abs() - core).max(0.0);
        let outside = at(beyond(offset.x, core.x), beyond(offset.y, core.y));
        outside.length() < self.radius + CLEARANCE
    }

    /// Where a ray from the centre leaves the shape.
    fn rim(self, direction: Point) -> Point {
        let far = self.rect.centre() + direction.unit() * self.rect.size().length();
        let ray = |share| self.rect.centre().towards(far, share);
        ray(boundary(0.0, 1.0, |share| self.holds(ray(share))))
    }
}

/// A cubic Bézier curve.
#[derive(Clone, Copy)]
pub struct Curve(pub [Point; 4]);

impl Curve {
    /// From one shape to another, bowed `bend` to the left.
    pub fn between(from: Shape, to: Shape, bend: f64) -> Self {
        let (start, finish) = (from.rect.centre(), to.rect.centre());
        let aside = (finish - start).unit().left() * bend;
        let control = |share| start.towards(finish, share) + aside;
        let whole = Self([start, control(0.25), control(0.75), finish]);
        let leaves = boundary(0.0, 1.0, |t| from.holds(whole.at(t)));
        whole.piece(leaves, boundary(1.0, leaves, |t| to.holds(whole.at(t))))
    }

    /// From a shape back to itself, on the side or at the corner that `side` points to.
    pub fn around(shape: Shape, side: Point) -> Self {
        let size = shape.rect.size();
        let aim = at(side.x * size.x, side.y * size.y).unit();
        let (out, across) = (side.unit(), side.unit().left());
        let middle = shape.rim(aim) - shape.rect.centre();
        let foot = |sign: f64| shape.rim(middle + across * (10.0 * sign));
        let control = |sign: f64| foot(sign) + out * 40.0 + across * (15.0 * sign);
        Self([foot(1.0), control(1.0), control(-1.0), foot(-1.0)])
    }

    /// The curve's polar form, from which its points and its pieces follow.
    fn blossom(self, [s, t, u]: [f64; 3]) -> Point {
        let [a, b, c] = [0, 1, 2].map(|index| self.0[index].towards(self.0[index + 1], s));
        a.towards(b, t).towards(b.towards(c, t), u)
    }

    pub fn at(self, t: f64) -> Point {
        self.blossom([t; 3])
    }

    pub fn heading(self, t: f64) -> Point {
        (self.blossom([t, t, 1.0]) - self.blossom([t, t, 0.0])).unit()
    }

    fn piece(self, from: f64, to: f64) -> Self {
        let controls = [[from; 3], [from, from, to], [from, to, to], [to; 3]];
        Self(controls.map(|places| self.blossom(places)))
    }

    /// The curve without its last stretch, where the arrow's head goes.
    pub fn short_by(self, length: f64) -> Self {
        let is_near_end = |t| (self.at(t) - self.0[3]).length() < length;
        self.piece(0.0, boundary(1.0, 0.5, is_near_end))
    }

    pub fn pieces(self) -> [[Point; 2]; PIECES] {
        let point = |step: usize| self.at(step as f64 / PIECES as f64);
        std::array::from_fn(|index| [point(index), point(index + 1)])
    }

    pub fn bounds(self) -> Rect {
        let ends = self.pieces().map(|[_, to]| Rect::of(to));
        ends.into_iter().fold(Rect::of(self.0[0]), Rect::union)
    }
}

/// Where a condition that holds `inside` stops holding, on the way `outside`.
fn boundary(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..14 {
        let middle = (inside + outside) / 2.0;
        match holds(middle) {
            true => inside = middle,
            false => outside = middle,
        }
    }
    outside
}
