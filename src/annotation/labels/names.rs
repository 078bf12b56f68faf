//! What the names in an annotation mean in a model.

use super::options::LabelError;
use crate::annotation::{Annotation, Format};
use crate::tables::{Features, Strand, Tables};
use foldhash::HashMap;

/// What an interval says that its positions belong to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Meaning {
    /// An index into the model's feature types.
    Kind(u32),
    Label(u32),
    /// A state, and its copy on the minus strand where that goes by the same name.
    State(u32, Option<u32>),
    /// Any state at all.
    Any,
}

/// The names of a model.
pub struct Dictionary<'a> {
    tables: &'a Tables,
    kinds: HashMap<&'a str, u32>,
    labels: HashMap<&'a str, u32>,
    states: HashMap<&'a str, u32>,
}

impl<'a> Dictionary<'a> {
    pub fn new(tables: &'a Tables) -> Self {
        fn numbered<'a>(names: impl Iterator<Item = &'a String>) -> HashMap<&'a str, u32> {
            names.map(String::as_str).zip(0..).collect()
        }
        Self {
            tables,
            kinds: numbered(tables.features.types.iter()),
            labels: numbered(tables.labels.iter()),
            states: numbered(tables.states.iter().map(|state| &state.name)),
        }
    }

    fn kind(&self, name: &str) -> Option<Meaning> {
        self.kinds.get(name).map(|&kind| Meaning::Kind(kind))
    }

    pub fn label(&self, name: &str) -> Option<Meaning> {
        self.labels.get(name).map(|&label| Meaning::Label(label))
    }

    /// A state as a path names it: the minus strand's copy has a name of its own.
    pub fn state(&self, name: &str) -> Option<Meaning> {
        self.states.get(name).map(|&it| Meaning::State(it, None))
    }

    fn state_on_either_strand(&self, name: &str) -> Option<Meaning> {
        let is_copy = |&state: &u32| self.tables.states[state as usize].strand == Strand::Minus;
        let state = *self.states.get(name)?;
        let copy = self.states.get(&*format!("-{name}")).copied();
        Some(Meaning::State(state, copy.filter(is_copy)))
    }

    /// A name may be a feature type, a label and a state at once. The file's other names tell which.
    fn of_intervals(&self, names: &[&str], format: Format) -> HashMap<String, Meaning> {
        let as_group = |name: &str| self.kind(name).or(self.label(name));
        let is_only_state =
            |name: &&str| self.states.contains_key(name) && as_group(name).is_none();
        let is_no_state = |name: &&str| !self.states.contains_key(name) && as_group(name).is_some();
        let are_states = names.iter().any(is_only_state) && !names.iter().any(is_no_state);
        // The `exon` lines of a GFF3 file hold UTRs, and say nothing of a state that is called so.
        let are_kinds = format == Format::Gff && names.iter().any(|it| self.kind(it).is_some());
        let meaning = |name: &str| match () {
            () if are_kinds => self.kind(name),
            () if are_states => self.state_on_either_strand(name),
            () => as_group(name).or_else(|| self.state_on_either_strand(name)),
        };
        let known = |&name: &&str| Some((name.to_owned(), meaning(name)?));
        names.iter().filter_map(known).collect()
    }
}

/// The names of a BED, GFF3 or GTF file.
#[derive(Default)]
pub struct Names {
    meanings: HashMap<String, Meaning>,
    /// For each feature type, whether the annotation says where all of its features are.
    pub is_given: Vec<bool>,
    /// For each feature type, whether it begins and ends with a child, and so has no room for UTRs.
    pub is_tight: Vec<bool>,
    /// For each feature type, the types that must lie around it and reach no farther than it does.
    pub implied_parents: Vec<Vec<u32>>,
}

impl Names {
    /// First spells the annotation's names as the model does. `rename` is the name that `--as`
    /// gave, which counts even if there is no interval.
    pub fn new(
        tables: &Tables,
        annotation: &mut Annotation,
        rename: Option<&str>,
    ) -> Result<Self, LabelError> {
        let types = &tables.features.types;
        let mut ours: Vec<&str> = types.iter().map(String::as_str).collect();
        // The `exon` of a GFF3 file is not the state `Exon` of a gene model.
        if types.is_empty() || annotation.format == Format::Bed {
            ours.extend(tables.labels.iter().map(String::as_str));
            ours.extend(tables.states.iter().map(|state| &*state.name));
        }
        annotation.adopt_names(&ours);
        let mut theirs = annotation.names();
        theirs.extend(rename.filter(|_| theirs.is_empty()));
        let meanings = Dictionary::new(tables).of_intervals(&theirs, annotation.format);
        let example = types.last().or(tables.labels.last()).cloned();
        match (theirs.first(), example.unwrap_or_default()) {
            _ if !meanings.is_empty() => Ok(Self::with_meanings(tables, annotation, meanings)),
            (None, _) => Err(LabelError::empty()),
            (Some(&""), ours) => Err(LabelError(format!(
                "the intervals have no names; say what they are with `--as NAME`, such as `--as {ours}`"
            ))),
            (Some(theirs), ours) => Err(LabelError(format!(
                "no name in the annotation is a label, a state or a feature type of the model: the \
                 annotation has `{theirs}` and the model has `{ours}`; `--as NAME` gives every \
                 interval one name"
            ))),
        }
    }

    fn with_meanings(
        tables: &Tables,
        annotation: &Annotation,
        meanings: HashMap<String, Meaning>,
    ) -> Self {
        let types = &tables.features.types;
        let kinds = || 0..types.len() as u32;
        let is_named =
            |&kind: &u32| meanings.get(&types[kind as usize]) == Some(&Meaning::Kind(kind));
        let named: Vec<u32> = kinds().filter(is_named).collect();
        let is_tight: Vec<bool> = kinds().map(|it| is_tight(tables, it, &named)).collect();
        let parents_of = |child: u32| {
            let mut own = (annotation.features()).filter(|it| *it.name == types[child as usize]);
            let is_grouped = named.contains(&child) && own.any(|it| it.is_grouped());
            let is_implied = |&it: &u32| is_tight[it as usize] && encloses(tables, it, child);
            Vec::from_iter((0..child).filter(|it| is_grouped && is_implied(it)))
        };
        let mut names = Self {
            implied_parents: kinds().map(parents_of).collect(),
            is_given: Vec::new(),
            meanings,
            is_tight,
        };
        let is_given = |kind| named.contains(&kind) || names.is_implied(Meaning::Kind(kind));
        names.is_given = kinds().map(is_given).collect();
        names
    }

    pub fn meaning(&self, name: &str) -> Option<Meaning> {
        self.meanings.get(name).copied()
    }

    /// Whether this is a feature type whose ends follow from those of its children.
    pub fn is_implied(&self, meaning: Meaning) -> bool {
        let mut implied = self.implied_parents.iter().flatten();
        implied.any(|&kind| meaning == Meaning::Kind(kind))
    }

    /// For each node, whether it belongs to nothing that the annotation names.
    pub fn background(&self, tables: &Tables) -> Vec<bool> {
        let mut states = vec![false; tables.states.len()];
        let mut labels = vec![false; tables.labels.len()];
        for &meaning in self.meanings.values() {
            match meaning {
                Meaning::Kind(_) | Meaning::Any => {}
                Meaning::Label(label) => labels[label as usize] = true,
                Meaning::State(state, copy) => {
                    states[state as usize] = true;
                    states[copy.unwrap_or(state) as usize] = true;
                }
            }
        }
        (tables.nodes.iter().zip(0..))
            .map(|(node, index)| {
                !states[node.state as usize]
                    && !labels[tables.states[node.state as usize].label as usize]
                    && !kinds_at(tables, index).any(|kind| self.is_given[kind as usize])
            })
            .collect()
    }
}

fn kinds_at(tables: &Tables, node: u32) -> impl Iterator<Item = u32> {
    let Features { covers, layers, .. } = &tables.features;
    let covers = covers.get(node as usize).into_iter().flatten();
    covers.map(|cover| layers[cover.layer as usize].kind)
}

fn encloses(tables: &Tables, parent: u32, child: u32) -> bool {
    let has = |node, kind| kinds_at(tables, node).any(|it| it == kind);
    (0..tables.nodes.len() as u32).all(|node| !has(node, child) || has(node, parent))
}

/// Whether each node at which a feature of a type can begin or end lies in a named later type.
fn is_tight(tables: &Tables, kind: u32, named: &[u32]) -> bool {
    let nodes = 0..tables.nodes.len() as u32;
    let is_inside = |node| kinds_at(tables, node).any(|it| it == kind);
    let marked = nodes.clone().filter(|&node| {
        let mut covers = tables.features.covers[node as usize].iter();
        covers.any(|cover| {
            tables.features.layers[cover.layer as usize].kind == kind && (cover.first || cover.last)
        })
    });
    let edges = tables.edges.iter().map(|edge| [edge.from, edge.to]);
    let between_nodes = edges.filter(|ends| ends.iter().all(|it| nodes.contains(it)));
    let crossing = between_nodes.filter(|&[from, to]| is_inside(from) != is_inside(to));
    let at_border = crossing.flatten().filter(|&node| is_inside(node));
    marked
        .chain(at_border)
        .all(|node| kinds_at(tables, node).any(|child| child > kind && named.contains(&child)))
}
