//! An explanation for the terminal.

use super::explanation::{Explanation, Work};
use super::product::Product;
use super::question::{Method, Scale};
use super::table::Table;
use crate::render::canvas::shown;
use crate::render::grid::{Grid, wrapped};

impl Explanation {
    /// The explanation for a terminal.
    pub fn text(&self) -> String {
        let mut lines = vec![self.title.clone(), String::new()];
        lines.extend(match &self.work {
            Work::Table(table) => table_grid(self, table).lines(),
            Work::Product(product) => product_lines(self, product),
        });
        for paragraph in [&self.conclusions, &self.notes] {
            lines.extend((!paragraph.is_empty()).then(String::new));
            lines.extend(paragraph.iter().flat_map(|sentence| wrapped(sentence)));
        }
        lines.join("\n") + "\n"
    }
}

/// A marked cell is in brackets. Under each Viterbi cell is the state that its best path came from.
fn table_grid(explanation: &Explanation, table: &Table) -> Grid {
    let columns = || table.first_column()..explanation.symbols.len();
    // The space stands where a marked cell has its bracket.
    let plain = |text: &str| format!("{text} ");
    let mut grid = Grid::new(1);
    for (line, name) in ["position", &explanation.observed].into_iter().enumerate() {
        let headings = columns().map(|column| plain(&explanation.heading(column)[line]));
        grid.row(&[name], headings);
    }
    for (index, row) in table.shown() {
        let value = |column: usize| {
            let text = row.cells[column].map(|cell| table.text(cell, explanation.scale));
            match table.marked.contains(&(column, index)) {
                true => format!("[{}]", text.unwrap_or_default()),
                false => plain(&text.unwrap_or_default()),
            }
        };
        grid.row(&[&shown(&row.name)], columns().map(value));
        let from = |column: usize| Some(shown(&table.rows[row.cells[column]?.from?.1].name));
        if columns().any(|column| from(column).is_some()) {
            let names = columns().map(|column| plain(&from(column).unwrap_or_default()));
            grid.row(&["  from"], names);
        }
    }
    if !table.marked.is_empty() {
        let (name, before) = match table.method {
            Method::Viterbi => ("best path", Some("")),
            _ => ("likeliest", None),
        };
        let states = before.into_iter().chain(table.path());
        grid.row(&[name], states.map(|state| plain(&shown(state))));
    }
    grid
}

fn product_lines(explanation: &Explanation, product: &Product) -> Vec<String> {
    let (scale, mut grid) = (explanation.scale, Grid::new(3));
    let (total, sign) = match scale {
        Scale::Probability => ("product", " × "),
        _ => ("sum", " + "),
    };
    let keys = ["position", &explanation.observed, "step"];
    grid.row(&keys, ["transition", "emission", total]);
    let (mut before, mut factors, mut ln) = ("begin", Vec::new(), 0.0);
    for (column, step) in (1..).zip(&product.steps) {
        let heading = step.emission.map(|_| explanation.heading(column));
        let [position, symbol] = heading.unwrap_or_default();
        let arrow = format!("{} → {}", shown(before), shown(&step.state));
        let transition = scale.text(step.transition.ln());
        let emission = step.emission.map(|_| scale.text(step.ln_emission));
        factors.extend([transition.clone()].into_iter().chain(emission.clone()));
        ln += step.transition.ln() + step.ln_emission;
        let numbers = [transition, emission.unwrap_or_default(), scale.text(ln)];
        grid.row(&[&position, &symbol, &arrow], numbers);
        before = &step.state;
    }
    let written_out = wrapped(&factors.join(sign).replace("+ -", "- "));
    [grid.lines(), vec![String::new()], written_out].concat()
}
