//! The wording of every diagnostic: one function each. `docs/diagnostics.md` lists the codes.

pub mod brackets;
pub mod compile;
pub mod expect;
pub mod families;
pub mod habits;
pub mod limits;
pub mod names;
pub mod rows;
pub mod structure;
pub mod syntax;
pub mod tied;
pub mod tracks;

/// A longer text is cut short where a message quotes it.
const LONGEST_QUOTED: usize = 60;
/// A longer list ends with a count of the others.
const LONGEST_LIST: usize = 8;

/// A count with its thousands set off: `100,000`.
pub fn thousands(count: u128) -> String {
    let digits = count.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A user's text in backticks: on one line, and not too long.
pub fn shown(text: &str) -> String {
    let start: String = text.chars().take(LONGEST_QUOTED).collect();
    let cut = if start.len() < text.len() { "…" } else { "" };
    format!("`{}{cut}`", start.replace(char::is_control, " "))
}

/// Some names in backticks: "`A`, `B` and `C`".
pub fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let first = names.by_ref().take(LONGEST_LIST);
    let mut items: Vec<String> = first.map(|name| shown(name.as_ref())).collect();
    match names.count() {
        0 => {}
        more => items.push(format!("{} more", thousands(more as u128))),
    }
    joined(&items, "and")
}

/// "a, b or c".
fn joined(items: &[String], conjunction: &str) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => {
            format!("{} {conjunction} {last}", first.join(", "))
        }
        _ => items.concat(),
    }
}

/// "1 symbol", "2 symbols".
pub fn counted(count: usize, thing: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {thing}{plural}", thousands(count as u128))
}

/// A number to nine significant digits, which hides the noise of arithmetic.
pub fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.8e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e15).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
