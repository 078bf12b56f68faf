//! A curve for each arrow and a place for its number: of a few candidates, the one least in the way.

use super::curve::{Curve, Shape};
use super::graph::Edge;
use crate::render::canvas::PLAIN;
use crate::render::geometry::{Point, Rect, at, crosses};

const BENDS: [f64; 8] = [0.0, 20.0, 36.0, 60.0, 90.0, 130.0, 190.0, 280.0];
const SIDES: [Point; 8] = [
    at(0.0, -1.0),
    at(-1.0, 0.0),
    at(1.0, 0.0),
    at(0.0, 1.0),
    at(-1.0, -1.0),
    at(1.0, -1.0),
    at(-1.0, 1.0),
    at(1.0, 1.0),
];
const LABEL_PLACES: [f64; 9] = [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.1];
/// Costs, in pixels of bend.
const THROUGH_A_NODE: f64 = 10_000.0;
const CROSSING: f64 = 70.0;
const ALONGSIDE: f64 = 30.0;
const HEADS_TOUCH: f64 = 45.0;
/// Lines nearer than this run together.
const NEAR: f64 = 7.0;
/// Costs of a number's place: on its arrow, and for each other arrow that is next to it or in sight.
const ON_THE_ARROW: f64 = 22.0;
const RIVAL: f64 = 40.0;
const NEIGHBOUR: f64 = 6.0;

pub struct Route {
    pub curve: Curve,
    pieces: Vec<[Point; 2]>,
    bounds: Rect,
    /// Where its number goes, if there is room.
    pub label: Option<Label>,
}

#[derive(Clone, Copy)]
pub struct Label {
    pub rect: Rect,
    /// Whether it hides much of its arrow, or could be taken for another arrow's.
    pub is_crowded: bool,
}

impl Route {
    fn new(curve: Curve) -> Self {
        Self {
            curve,
            pieces: curve.pieces().into(),
            bounds: curve.bounds(),
            label: None,
        }
    }

    fn meets(&self, rect: Rect) -> bool {
        self.bounds.grown(1.0).overlaps(rect) && self.pieces.iter().any(|&piece| rect.meets(piece))
    }

    fn nodes_hit(&self, edge: &Edge, shapes: &[Shape]) -> usize {
        let others = (0..shapes.len()).filter(|&node| node != edge.from && node != edge.to);
        let is_hit = |&node: &usize| self.meets(shapes[node].rect.grown(NEAR));
        others.filter(is_hit).count()
    }

    fn conflict(&self, other: &Self) -> f64 {
        let reach = other.bounds.grown(NEAR);
        let mut cost = 0.0;
        for &piece in self.pieces.iter().filter(|&&piece| reach.meets(piece)) {
            if other.pieces.iter().any(|&theirs| crosses(piece, theirs)) {
                cost += CROSSING;
            } else if (other.pieces.iter()).any(|&theirs| piece[1].distance_to(theirs) < NEAR) {
                cost += ALONGSIDE;
            }
        }
        cost + HEADS_TOUCH * f64::from((self.curve.0[3] - other.curve.0[3]).length() < 1.5 * NEAR)
    }
}

/// The routes of some edges, and how many of them hit a node or have no room for their number.
/// Numbers keep off the `pale` arrows where they can.
pub fn routes(edges: &[Edge], pale: &[Edge], shapes: &[Shape]) -> (Vec<Route>, usize) {
    let length =
        |edge: &Edge| (shapes[edge.from].rect.centre() - shapes[edge.to].rect.centre()).length();
    let mut order: Vec<usize> = (0..edges.len()).collect();
    order.sort_by_key(|&it| (edges[it].from == edges[it].to, length(&edges[it]) as u32));
    let mut chosen: Vec<Option<Route>> = edges.iter().map(|_| None).collect();
    // The second round lets an early arrow make way for a later one.
    for &index in order.iter().chain(&order) {
        chosen[index] = None;
        chosen[index] = Some(best_route(&edges[index], edges, shapes, &chosen));
    }
    let mut routes: Vec<Route> = chosen.into_iter().flatten().collect();
    order.sort_by_key(|&index| length(&edges[index]) as u32);
    let pale = Vec::from_iter(pale.iter().map(|edge| best_route(edge, edges, shapes, &[])));
    for index in order {
        routes[index].label = label(index, &edges[index], &routes, &pale, shapes);
    }
    let is_faulty = |(route, edge): &(&Route, &Edge)| {
        route.label.is_none() || route.nodes_hit(edge, shapes) > 0
    };
    let faults = routes.iter().zip(edges).filter(is_faulty).count();
    (routes, faults)
}

/// The route that best avoids the nodes, the routes that are `chosen`, and a twin among the `edges`.
pub fn best_route(
    edge: &Edge,
    edges: &[Edge],
    shapes: &[Shape],
    chosen: &[Option<Route>],
) -> Route {
    let judge = |(cost, curve): (f64, Curve)| {
        let route = Route::new(curve);
        let conflicts: f64 = chosen.iter().flatten().map(|it| route.conflict(it)).sum();
        let hits = route.nodes_hit(edge, shapes) as f64;
        (cost + conflicts + THROUGH_A_NODE * hits, route)
    };
    let judged = candidates(edge, edges, shapes).into_iter().map(judge);
    cheapest(judged).expect("every edge has candidates")
}

fn cheapest<T>(candidates: impl Iterator<Item = (f64, T)>) -> Option<T> {
    Some(candidates.min_by(|a, b| a.0.total_cmp(&b.0))?.1)
}

fn candidates(edge: &Edge, edges: &[Edge], shapes: &[Shape]) -> Vec<(f64, Curve)> {
    let (from, to) = (shapes[edge.from], shapes[edge.to]);
    if edge.from == edge.to {
        let all = shapes.iter().map(|it| it.rect).fold(from.rect, Rect::union);
        let outwards = (from.rect.centre() - all.centre()).unit();
        let cost = |side: Point| {
            8.0 * (side.length() - side.unit().dot(outwards)) + 3.0 * side.x.abs() + side.y
                - 6.0 * f64::from(side == SIDES[0])
        };
        return Vec::from(SIDES.map(|side| (cost(side), Curve::around(from, side))));
    }
    // Two arrows between the same nodes each bow to their own left.
    let has_twin = edge.has_twin(edges);
    let bends = BENDS.into_iter().flat_map(|bend| [bend, -bend]).skip(1);
    let cost = |bend: f64| bend.abs() + if has_twin && bend <= 0.0 { 100.0 } else { 0.0 };
    Vec::from_iter(bends.map(|bend| (cost(bend), Curve::between(from, to, bend))))
}

/// Beside the arrow if there is room, or else on it.
fn label(
    index: usize,
    edge: &Edge,
    routes: &[Route],
    pale: &[Route],
    shapes: &[Shape],
) -> Option<Label> {
    let (own, size) = (&routes[index], PLAIN.measure(&edge.text()) + at(4.0, 1.0));
    let others = || routes[..index].iter().chain(&routes[index + 1..]);
    let head =
        |route: &Route| Rect::of(route.curve.0[3] - route.curve.heading(1.0) * 5.0).grown(5.0);
    let judge = |t: f64, side: f64| {
        let normal = own.curve.heading(t).left();
        let reach = (normal.x.abs() * size.x + normal.y.abs() * size.y) / 2.0 + 3.0;
        let rect = Rect::around(own.curve.at(t) + normal * (reach * side), size);
        let labels = || others().filter_map(|other| Some(other.label?.rect));
        let numbers_within = |reach| labels().filter(|it| it.grown(reach).overlaps(rect)).count();
        let is_blocked = shapes.iter().any(|it| it.rect.grown(2.0).overlaps(rect))
            || routes.iter().any(|route| head(route).overlaps(rect))
            || others().any(|other| other.meets(rect.grown(1.5)))
            || numbers_within(3.0) > 0
            || side != 0.0 && own.meets(rect);
        if is_blocked {
            return None;
        }
        // A number between two arrows could belong to either.
        let within = |reach| others().filter(|it| it.meets(rect.grown(reach))).count() as f64;
        let (cost, is_crowded) = if side == 0.0 {
            let is_short = own.bounds.size().length() < 2.0 * size.length();
            (ON_THE_ARROW, is_short || within(NEAR) > 0.0)
        } else {
            let rivals = within(NEAR + 3.0);
            (RIVAL * rivals + side * normal.y, rivals > 0.0)
        };
        let neighbours = within(3.0 * NEAR) + 2.0 * numbers_within(2.0 * NEAR) as f64;
        let is_on_pale = pale.iter().any(|route| route.meets(rect.grown(2.0)));
        let cost =
            cost + NEIGHBOUR * neighbours + RIVAL * f64::from(is_on_pale) + 50.0 * (t - 0.5).abs();
        Some((cost, Label { rect, is_crowded }))
    };
    let places = itertools::iproduct!(LABEL_PLACES, [1.0, -1.0, 0.0]);
    cheapest(places.filter_map(|(t, side)| judge(t, side)))
}
