//! The overview for a program.

use super::Overview;
use super::emissions::Numbers;
use crate::analysis::properties::Stay;
use crate::model::State;
use crate::tables::CodesRef;
use itertools::Itertools;
use serde_json::{Map, Value, json};

impl Overview<'_> {
    /// What follows from the model, to go beside the keys that `export` writes.
    pub fn json(&self) -> Map<String, Value> {
        let tables = self.tables;
        let stay =
            |stay: Stay| json!({"expected_length": stay.expected_length, "share": stay.share});
        let (states, mut keys) = (self.emitting(), Map::new());
        let of_states = states.iter().map(|it| (&it.0.name, stay(it.1)));
        keys.insert("state_properties".into(), of_states.collect());
        if tables.labels.len() < states.len() {
            let label = |(index, name)| (name, stay(self.properties.label(tables, index)));
            let of_labels = tables.labels.iter().enumerate().map(label);
            keys.insert("label_properties".into(), of_labels.collect());
        }
        if let Some(length) = self.properties.sequence_length {
            keys.insert("expected_length".into(), length.into());
        }
        if tables.null.is_some() && !tables.alphabet.is_absent() {
            let scores = states.iter().map(|it| (&it.0.name, self.bits(it.0)));
            keys.insert("bits".into(), scores.collect());
        }
        let compiled = json!({
            "nodes": tables.nodes.len(),
            "silent": tables.silent.len(),
            "edges": tables.edges.len(),
            "emissions": tables.emissions.len(),
            "passes": tables.passes,
            "kernel": self.kernel.as_ref().map(|it| &it.kernel),
            "reason": self.kernel.as_ref().map(|it| &it.reason),
            "instructions": self.kernel.as_ref().map(super::instructions),
        });
        keys.insert("compiled".into(), compiled);
        keys
    }

    /// A state's scores, in the shape that its emissions are exported in.
    fn bits(&self, state: &State) -> Value {
        let alphabet = &self.model.alphabet;
        let word = |codes: &[u32]| alphabet.text(CodesRef::U32(codes));
        let row = |values: &[f64]| Value::from_iter(alphabet.symbols.iter().zip(values.to_vec()));
        let table = |numbers| match numbers {
            Numbers::Symbols(0, values) => row(&values),
            Numbers::Symbols(order, values) => {
                let contexts = (0..).map(|index| word(&alphabet.context(index, order)));
                Value::from_iter(contexts.zip(values.chunks(alphabet.size()).map(row)))
            }
            Numbers::Words(words) => words.iter().map(|it| (word(it.0), it.1)).collect(),
        };
        let parts = (state.parts.iter()).filter_map(|part| Numbers::bits(self, part.emission));
        (parts.map(table).exactly_one()).unwrap_or_else(Value::from_iter)
    }
}
