//! HMMER3 profiles.

mod letters;
mod read;
mod search;

use super::problem::Result;

pub fn import(text: &str, wanted: Option<&str>) -> Result<String> {
    Ok(search::source(&read::profiles(text, wanted)?))
}
