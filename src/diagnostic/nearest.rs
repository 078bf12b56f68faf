//! Guesses which name was meant.

/// Longer names are compared only for case, since an edit distance is quadratic.
const LONGEST_COMPARED: usize = 64;

/// The candidate that a name is most likely a misspelling of, if any is close. The first wins a tie.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let scored = candidates
        .into_iter()
        .filter_map(|candidate| Some((distance(&name, &candidate.to_lowercase())?, candidate)));
    let best = scored.min_by_key(|&(distance, _)| distance);
    best.map(|(_, candidate)| candidate)
}

/// The number of edits between two names, if they are close enough for one to be a slip.
fn distance(name: &str, candidate: &str) -> Option<usize> {
    if name == candidate {
        return Some(0);
    }
    let (short, long) = if name.len() < candidate.len() {
        (name, candidate)
    } else {
        (candidate, name)
    };
    if long.len() > LONGEST_COMPARED {
        return None;
    }
    let allowed = (long.chars().count() + 1) / 3;
    let is_abbreviation = short.len() >= 3 && long.starts_with(short);
    if long.len() - short.len() > allowed && !is_abbreviation {
        return None;
    }
    let edits = strsim::osa_distance(short, long);
    (edits <= allowed || is_abbreviation).then_some(edits)
}
