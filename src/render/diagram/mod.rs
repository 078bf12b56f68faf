//! The state diagram: a model becomes a graph, which is placed, routed and drawn, or written
//! out for another tool to draw.

mod anneal;
mod body;
mod collapse;
mod curve;
mod draw;
mod graph;
mod languages;
mod node;
mod place;
mod route;
mod thin;

use super::canvas::{Picture, shown};
use super::palette::Palette;
use crate::analysis::number::{counted, grouped};
use crate::model::SourceModel;
use crate::tables::Tables;
pub(super) use body::lasts;
pub use graph::Diagram;
use graph::{Graph, Kind, MOST_EDGES, Node};

/// The most that can be laid out in about ten seconds.
const DRAWABLE_STATES: usize = 200;
const DRAWABLE_EDGES: usize = 1000;
/// Mermaid's `maxEdges` and `maxTextSize`, which a diagram cannot raise for itself.
const MERMAID_EDGES: usize = 500;
const MERMAID_TEXT: usize = 50_000;

/// What the nodes of a diagram stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// States, or labels if the model is large.
    Automatic,
    States,
    Labels,
}

/// What to leave out of a diagram.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrows {
    /// The weak arrows of a graph that has too many to read.
    Readable,
    /// Those below this probability.
    AtLeast(f64),
}

/// The diagram is more than its format can hold.
#[derive(Debug, thiserror::Error)]
pub enum TooLarge {
    #[error("the diagram has {} and {}, and a picture holds at most {DRAWABLE_STATES} states and {} arrows", counted(*states, "state"), counted(*arrows, "arrow"), grouped(DRAWABLE_EDGES))]
    Picture { states: usize, arrows: usize },
    #[error("the diagram has {}, and Mermaid refuses more than {MERMAID_EDGES}", counted(*.0, "arrow"))]
    MermaidArrows(usize),
    #[error("the diagram takes {}, and Mermaid refuses more than {}", counted(*.0, "character"), grouped(MERMAID_TEXT))]
    MermaidText(usize),
}

impl Diagram {
    /// The diagram of a model that compiles to these tables.
    pub fn new(model: &SourceModel, tables: &Tables, detail: Detail, arrows: Arrows) -> Self {
        let palette = Palette::new(&tables.labels);
        let mut graph = Graph::of(model, tables, &palette);
        let mut notes = Vec::new();
        let is_large = || match arrows {
            Arrows::Readable => graph.is_large(),
            Arrows::AtLeast(least) => graph.without_arrows(|it| it.probability < least).is_large(),
        };
        if detail == Detail::Labels || detail == Detail::Automatic && is_large() {
            graph = graph.collapsed();
            notes.extend((graph.states() < model.states.len()).then(|| format!(
                "{} in groups. An arrow is the mean over its group's states, weighted by their use.",
                counted(model.states.len(), "state")
            )));
        }
        if graph.nodes.iter().all(|node| node.kind != Kind::Begin) {
            notes.push("A path may begin in any state, as often as its long-run share.".into());
        }
        let most = match detail {
            Detail::States => DRAWABLE_EDGES,
            _ => MOST_EDGES,
        };
        notes.extend(match arrows {
            Arrows::AtLeast(least) => graph.hide_below(least),
            Arrows::Readable if graph.is_dense() && graph.edges.len() > most => graph.thin(),
            Arrows::Readable => None,
        });
        let mut legend = palette.legend;
        let is_unnamed =
            |node: &Node| node.kind == Kind::Emitting && !node.name.starts_with(&node.label);
        if !graph.nodes.iter().any(is_unnamed) {
            legend.clear();
        }
        Self {
            title: shown(&model.name),
            graph,
            legend,
            notes,
        }
    }

    /// The diagram as hmmc draws it.
    pub fn picture(&self) -> Result<Picture, TooLarge> {
        let (states, arrows) = (self.graph.states(), self.graph.edges.len());
        if states > DRAWABLE_STATES || arrows > DRAWABLE_EDGES {
            return Err(TooLarge::Picture { states, arrows });
        }
        Ok(draw::picture(self))
    }

    /// The diagram in Graphviz's language.
    pub fn dot(&self) -> String {
        languages::dot(self)
    }

    /// The diagram as a Mermaid flowchart.
    pub fn mermaid(&self) -> Result<String, TooLarge> {
        if self.graph.edges.len() > MERMAID_EDGES {
            return Err(TooLarge::MermaidArrows(self.graph.edges.len()));
        }
        let text = languages::mermaid(self);
        match text.encode_utf16().count() {
            ..=MERMAID_TEXT => Ok(text),
            length => Err(TooLarge::MermaidText(length)),
        }
    }
}
