//! An annotation while it is read.

use crate::annotation::{AnnotatedRecord, Annotation};
use crate::tables::Tables;
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

#[derive(Default)]
pub struct Records<'m> {
    pub annotation: Annotation,
    pub model: Option<&'m Tables>,
    index: HashMap<String, usize>,
    latest: usize,
    names: HashSet<Arc<str>>,
}

impl<'m> Records<'m> {
    pub fn new(model: Option<&'m Tables>) -> Self {
        Self {
            model,
            ..Self::default()
        }
    }

    pub fn index_of(&mut self, name: &str) -> usize {
        let records = &mut self.annotation.records;
        if records.get(self.latest).is_none_or(|it| it.name != name) {
            self.latest = *self.index.entry(name.to_owned()).or_insert_with(|| {
                records.push(AnnotatedRecord {
                    name: name.to_owned(),
                    ..Default::default()
                });
                records.len() - 1
            });
        }
        self.latest
    }

    /// One shared copy of each feature name.
    pub fn intern(&mut self, name: &str) -> Arc<str> {
        if let Some(shared) = self.names.get(name) {
            return shared.clone();
        }
        let shared = Arc::<str>::from(name);
        self.names.insert(shared.clone());
        shared
    }

    /// Notes that a line holds an interval of a name, and returns the name.
    pub fn name_line(&mut self, number: usize, name: &str) -> Arc<str> {
        let name = self.intern(name);
        self.annotation.lines.resize(number - 1, None);
        self.annotation.lines.push(Some(name.clone()));
        name
    }

    /// Whether there is a model, and it has a label, a state or a feature type of this name.
    pub fn model_has(&self, name: &str) -> bool {
        self.model.is_some_and(|tables| {
            let states = tables.states.iter().map(|state| &state.name);
            let mut names = states.chain(&tables.labels).chain(&tables.features.types);
            names.any(|it| it == name)
        })
    }
}
