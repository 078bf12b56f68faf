//! The wording of every diagnostic: one function each. `docs/diagnostics.md` lists the codes.

pub mod compile;
pub mod limits;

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
