//! Points and boxes, in pixels with y downwards.
//!
//! Layouts use only arithmetic and square roots, which give the same bits on every processor.

use std::fmt;
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub const fn at(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn unit(self) -> Self {
        self * (1.0 / self.length().max(f64::MIN_POSITIVE))
    }

    /// A quarter turn to the left, as seen on the page.
    pub fn left(self) -> Self {
        at(self.y, -self.x)
    }

    pub fn towards(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    /// The distance to the nearest point of a line between two points.
    pub fn distance_to(self, [from, to]: [Self; 2]) -> f64 {
        let line = to - from;
        let share = (self - from).dot(line) / line.dot(line).max(f64::MIN_POSITIVE);
        (self - from.towards(to, share.clamp(0.0, 1.0))).length()
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        at(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        at(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        at(self.x * factor, self.y * factor)
    }
}

/// As SVG paths write a point.
impl fmt::Display for Point {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", rounded(self.x), rounded(self.y))
    }
}

/// A length to a tenth of a pixel. Ties go up whatever the last digits, and zero has no sign.
pub fn rounded(length: f64) -> f64 {
    (length * 10.0 + 0.500_001).floor() / 10.0
}

/// Whether two lines cross, other than at their ends.
pub fn crosses(first: [Point; 2], second: [Point; 2]) -> bool {
    let parts = |[from, to]: [Point; 2], [a, b]: [Point; 2]| {
        let side = |point: Point| (to - from).left().dot(point - from);
        side(a) * side(b) < 0.0
    };
    parts(first, second) && parts(second, first)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    pub fn new(min: Point, size: Point) -> Self {
        Self {
            min,
            max: min + size,
        }
    }

    pub fn around(centre: Point, size: Point) -> Self {
        Self::new(centre - size * 0.5, size)
    }

    pub fn of(point: Point) -> Self {
        Self::new(point, Point::default())
    }

    pub fn size(self) -> Point {
        self.max - self.min
    }

    pub fn centre(self) -> Point {
        self.min.towards(self.max, 0.5)
    }

    pub fn grown(self, margin: f64) -> Self {
        Self::around(self.centre(), self.size() + at(margin, margin) * 2.0)
    }

    pub fn moved(self, shift: Point) -> Self {
        Self::new(self.min + shift, self.size())
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: at(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            max: at(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.x < other.max.x
            && other.min.x < self.max.x
            && self.min.y < other.max.y
            && other.min.y < self.max.y
    }

    /// Whether a line between two points touches the box.
    pub fn meets(self, [from, to]: [Point; 2]) -> bool {
        let (normal, half) = ((to - from).left(), self.size() * 0.5);
        let reach = normal.x.abs() * half.x + normal.y.abs() * half.y;
        self.overlaps(Self::of(from).union(Self::of(to)))
            && normal.dot(self.centre() - from).abs() <= reach
    }
}
