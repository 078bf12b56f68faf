//! Nodes, arrows and notes put together.

use super::anneal;
use super::curve::{Curve, Shape};
use super::graph::{Diagram, Edge, Graph, Kind};
use super::node::{self, Drawn};
use super::place::{self, Cell};
use super::route::{self, Route};
use crate::analysis::number::short;
use crate::render::canvas::{Canvas, PLAIN, Paint, Picture, SMALL, head_length, shown};
use crate::render::geometry::{Point, at};
use crate::render::palette::{Color, FAINT, GREY, PAPER};

/// The room between nodes, which grows by these factors until everything fits.
const GAP: Point = at(76.0, 56.0);
const SPREADS: [f64; 4] = [1.0, 1.3, 1.7, 2.2];
/// One step of spreading must clear the number of one arrow in this many.
const ARROWS_A_STEP: usize = 30;
/// A dense graph is drawn as a box for each label, if there are no more than this.
const MOST_BOXES: usize = 6;
/// In a dense graph, this many arrows for each node have their number.
const NUMBERED_A_NODE: usize = 3;

/// What the caption has to explain.
#[derive(Default)]
struct Painter {
    has_boxes: bool,
    /// The highest probability of an arrow that is drawn pale.
    palest: f64,
    unnumbered: usize,
}

pub fn picture(diagram: &Diagram) -> Picture {
    let graph = &diagram.graph;
    let mut painter = Painter::default();
    let mut canvas = Canvas::default();
    if let Some(cells) = place::profile(graph) {
        for (band, cells) in place::bands(graph, &cells) {
            canvas.stack(painter.graph(&band, nodes(&band), &[cells]), 30.0);
        }
    } else {
        canvas = painter.boxes(graph).unwrap_or_else(|| {
            let graph = graph.untangled();
            painter.free(&graph, nodes(&graph))
        });
    }
    let swatch = |(name, color): &(String, Color)| (shown(name), Paint::tinted(*color, 1.5));
    let has_silent = graph.nodes.iter().any(|node| node.kind == Kind::Silent);
    let silent = has_silent.then(|| ("silent".into(), Paint::line(GREY, 1.2).dashed(true)));
    let legend = diagram.legend.iter().filter(|_| !painter.has_boxes);
    canvas.legend(legend.map(swatch).chain(silent));
    for note in diagram.notes.iter().chain(&painter.notes(graph)) {
        canvas.caption(note, SMALL);
    }
    canvas.finish(&diagram.title)
}

fn nodes(graph: &Graph) -> Vec<Drawn> {
    graph.nodes.iter().map(node::draw).collect()
}

impl Painter {
    /// A dense graph as a box for each label, with the arrows between two boxes drawn as one.
    fn boxes(&mut self, graph: &Graph) -> Option<Canvas> {
        let groups = graph.grouped(|node| node.label.clone());
        let labels = (groups.iter()).filter(|it| !graph.nodes[it.1[0]].is_terminal());
        if !graph.is_dense()
            || !(2..=MOST_BOXES).contains(&labels.count())
            || groups.len() == graph.nodes.len()
        {
            return None;
        }
        self.has_boxes = true;
        let mut outer = graph.merged(&groups);
        (outer.edges).retain(|edge| edge.from != edge.to || groups[edge.from].1.len() == 1);
        let mut drawn = Vec::new();
        for (node, (_, members)) in outer.nodes.iter().zip(&groups) {
            let inner = graph.part(members);
            drawn.push(match members.len() {
                1 => node::draw(node),
                _ => node::framed(node, self.free(&inner, nodes(&inner))),
            });
        }
        Some(self.free(&outer, drawn))
    }

    fn free(&mut self, graph: &Graph, nodes: Vec<Drawn>) -> Canvas {
        if graph.is_dense() {
            return self.graph(graph, nodes, &[]);
        }
        let mut layouts = anneal::layouts(graph);
        // Routing a large graph once takes seconds.
        if graph.is_large() {
            layouts.truncate(1);
        }
        self.graph(graph, nodes, &layouts)
    }

    /// Draws a graph in the first layout that has room for its arrows, or without any on a ring.
    fn graph(&mut self, graph: &Graph, nodes: Vec<Drawn>, layouts: &[Vec<Cell>]) -> Canvas {
        let faintest = layouts.first().map_or_else(|| faintest(graph), |_| 0.0);
        let is_numbered = |edge: &Edge| edge.probability > faintest || edge.from == edge.to;
        let (numbered, pale): (Vec<Edge>, Vec<Edge>) =
            graph.edges.iter().copied().partition(is_numbered);
        let arranged =
            |cells: Option<&Vec<Cell>>| arrange(&nodes, cells.map(Vec::as_slice), &numbered, &pale);
        let mut best = arranged(layouts.first());
        for cells in layouts.iter().skip(1) {
            if best.faults > 0 {
                best = std::cmp::min_by_key(best, arranged(Some(cells)), |it| it.faults);
            }
        }
        let Arrangement { shapes, routes, .. } = best;
        let hint = |edge: &Edge| {
            let name = |node: usize| &graph.nodes[node].name;
            format!("{} → {}: {}", name(edge.from), name(edge.to), edge.text())
        };
        let mut canvas = Canvas::default();
        for edge in &pale {
            self.palest = self.palest.max(edge.probability);
            let route = route::best_route(edge, &numbered, &shapes, &[]);
            let drawing = arrow(edge, route.curve, FAINT, 0.7);
            canvas.place(drawing, Point::default(), Some(&hint(edge)));
        }
        for (edge, route) in numbered.iter().zip(&routes) {
            let drawing = arrow(edge, route.curve, GREY, 0.9 + 1.5 * edge.probability);
            canvas.place(drawing, Point::default(), Some(&hint(edge)));
        }
        for (edge, route) in numbered.iter().zip(&routes) {
            self.unnumbered += usize::from(route.label.is_none());
            if let Some(label) = route.label.map(|label| label.rect) {
                canvas.rect(label, 3.0, Paint::fill(PAPER));
                canvas.text(label.centre(), &edge.text(), PLAIN.centred());
            }
        }
        for ((node, drawn), shape) in graph.nodes.iter().zip(nodes).zip(shapes) {
            canvas.place(drawn.canvas, shape.rect.centre(), Some(&node.name));
        }
        canvas
    }

    fn notes(&self, graph: &Graph) -> Vec<String> {
        let mut notes = Vec::new();
        let mut add = |note: &str| notes.push(note.to_owned());
        if graph.nodes.iter().any(|node| node.both_strands) {
            add("± marks a state that is on the minus strand too, in reverse.");
        }
        if graph.edges.iter().any(|edge| edge.changes_strand) {
            add("A dashed arrow leads to the other strand.");
        }
        if self.has_boxes {
            add("An arrow between boxes stands for all the transitions between their states.");
        }
        if self.palest > 0.0 {
            let most = short(self.palest);
            add(&format!(
                "Pale arrows have a probability of {most} or less."
            ));
        }
        if self.unnumbered > 0 {
            add("Some arrows have no room for their number; hmmc show lists them all.");
        }
        notes
    }
}

/// The probability at and below which an arrow of a dense graph is drawn pale.
fn faintest(graph: &Graph) -> f64 {
    let mut probabilities: Vec<f64> = graph.edges.iter().map(|edge| edge.probability).collect();
    probabilities.sort_by(|a, b| b.total_cmp(a));
    let first_pale = probabilities.get(NUMBERED_A_NODE * graph.nodes.len());
    // Arrows that differ only by rounding are drawn alike.
    first_pale.map_or(0.0, |p| p * (1.0 + 1e-9))
}

#[derive(Default)]
struct Arrangement {
    shapes: Vec<Shape>,
    routes: Vec<Route>,
    /// The arrows that hit a node or have no room for their number.
    faults: usize,
}

/// Spreads the nodes no further than it takes for every arrow and number to fit, and to be clear.
fn arrange(nodes: &[Drawn], cells: Option<&[Cell]>, edges: &[Edge], pale: &[Edge]) -> Arrangement {
    let sizes: Vec<Point> = nodes.iter().map(|node| node.shape.rect.size()).collect();
    // Arrows that run both ways along diagonals need square cells. `begin` and `end` have none.
    let is_left = |node: &usize| edges.iter().any(|edge| edge.from == *node);
    let is_entered = |node: &usize| edges.iter().any(|edge| edge.to == *node);
    let states = (0..nodes.len()).filter(is_left).filter(is_entered).count();
    let is_meshed = edges.iter().filter(|edge| edge.has_twin(edges)).count() > 3 * states;
    let (mut best, mut least) = (Default::default(), (usize::MAX, 0));
    for (step, gap) in SPREADS.map(|spread| GAP * spread).into_iter().enumerate() {
        let gap = at(gap.x, if is_meshed { gap.x } else { gap.y });
        if least <= (0, step * edges.len()) {
            break;
        }
        let centres = match cells {
            Some(cells) => place::on_grid(cells, &sizes, gap),
            None => place::on_ring(&sizes, gap),
        };
        let moved = |(node, centre): (&Drawn, Point)| Shape {
            rect: node.shape.rect.moved(centre),
            ..node.shape
        };
        let shapes: Vec<Shape> = nodes.iter().zip(centres).map(moved).collect();
        let (routes, faults) = route::routes(edges, pale, &shapes);
        let labels = routes.iter().filter_map(|route| route.label);
        let crowded = labels.filter(|label| label.is_crowded).count();
        let cost = (faults, crowded * ARROWS_A_STEP + step * edges.len());
        if cost < least {
            least = cost;
            best = Arrangement {
                shapes,
                routes,
                faults,
            };
        }
    }
    best
}

fn arrow(edge: &Edge, curve: Curve, color: Color, width: f64) -> Canvas {
    let mut canvas = Canvas::default();
    let Curve([a, b, c, base]) = curve.short_by(head_length(width));
    let paint = Paint::line(color, width).dashed(edge.changes_strand);
    canvas.path(format!("M{a}C{b} {c} {base}"), curve.bounds(), paint);
    canvas.arrowhead(base, curve.0[3], color);
    canvas
}
