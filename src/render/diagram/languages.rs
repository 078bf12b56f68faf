//! The diagram as source text for Graphviz and for Mermaid.
//!
//! Nodes go by number, so a name only ever appears inside a quoted label.

use super::graph::{Diagram, Kind, Node};
use crate::render::palette::{Color, GREY, INK, PAPER};
use itertools::{Itertools, chain};

pub fn dot(diagram: &Diagram) -> String {
    let caption = dot_label(chain!([&diagram.title], &diagram.notes));
    let mut lines = vec![
        format!("graph [rankdir=LR, labelloc=t, fontname=Helvetica, label={caption}]"),
        "node [shape=box, fontname=Helvetica, penwidth=1.5]".to_owned(),
        format!("edge [fontname=Helvetica, fontsize=11, color=\"{GREY}\"]"),
    ];
    for (index, node) in diagram.graph.nodes.iter().enumerate() {
        let (label, line, (fill, text)) = (dot_label(&text_of(node)), node.color, colors(node));
        let dashed = only_if(node.kind == Kind::Silent, ",dashed");
        lines.push(format!(
            "n{index} [label={label}, style=\"rounded,filled{dashed}\", color=\"{line}\", \
             fillcolor=\"{fill}\", fontcolor=\"{text}\"]"
        ));
    }
    for edge in &diagram.graph.edges {
        let (from, to, label) = (edge.from, edge.to, edge.text());
        let dashed = only_if(edge.changes_strand, ", style=dashed");
        lines.push(format!("n{from} -> n{to} [label=\"{label}\"{dashed}]"));
    }
    format!("digraph {{\n    {}\n}}\n", lines.join("\n    "))
}

/// Graphviz reads backslashes and HTML entities even inside quotes.
fn dot_label<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    let escape = |line: &String| line.replace('\\', "\\\\").replace('"', "\\\"");
    let text = lines.into_iter().map(escape).join("\\n");
    format!("\"{}\"", text.replace('&', "&amp;"))
}

pub fn mermaid(diagram: &Diagram) -> String {
    let (mut lines, mut styles) = (Vec::new(), Vec::new());
    for (index, node) in diagram.graph.nodes.iter().enumerate() {
        let label = text_of(node).iter().map(|it| mermaid_text(it)).join("<br>");
        lines.push(match node.kind {
            Kind::Emitting => format!("n{index}(\"{label}\")"),
            _ => format!("n{index}([\"{label}\"])"),
        });
        let (line, (fill, text)) = (node.color, colors(node));
        let dashed = only_if(node.kind == Kind::Silent, ",stroke-dasharray:5 3");
        styles.push(format!(
            "style n{index} fill:{fill},stroke:{line},color:{text}{dashed}"
        ));
    }
    for edge in &diagram.graph.edges {
        let (from, to, label) = (edge.from, edge.to, edge.text());
        let arrow = if edge.changes_strand { "-.->" } else { "-->" };
        lines.push(format!("n{from} {arrow}|\"{label}\"| n{to}"));
    }
    lines.append(&mut styles);
    format!("flowchart LR\n    {}\n", lines.join("\n    "))
}

fn only_if(applies: bool, text: &str) -> &str {
    if applies { text } else { "" }
}

/// Mermaid reads a label as Markdown, HTML, mathematics and icon names, so each mark that any of
/// those could take up becomes a numbered entity.
fn mermaid_text(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let spell = |(index, &character): (usize, &char)| {
        let next = characters.get(index + 1);
        let is_safe = match character {
            '.' | '/' | '[' | ']' | ',' => index > 0 && next != Some(&' ') || character == '/',
            ':' => next == Some(&' '),
            // Mermaid marks entities with these two while it parses.
            'ﬂ' | '¶' => false,
            _ => !character.is_ascii_punctuation(),
        };
        if is_safe {
            character.to_string()
        } else {
            format!("#{};", u32::from(character))
        }
    };
    characters.iter().enumerate().map(spell).collect()
}

fn text_of(node: &Node) -> Vec<String> {
    chain!([node.heading()], node.body.lines()).collect()
}

/// The colours of a node's ground and of its text.
fn colors(node: &Node) -> (Color, Color) {
    match node.kind {
        Kind::Begin | Kind::End => (INK, PAPER),
        Kind::Silent | Kind::Elsewhere => (PAPER, INK),
        Kind::Emitting => (node.color.tint(0.3), INK),
    }
}
