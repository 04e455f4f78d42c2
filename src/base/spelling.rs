//! Similarity of names, for suggestions.

/// Returns the one of `known_names` that is within a small edit distance of `typed_name`.
pub fn find_similar_name<'a>(typed_name: &str, known_names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let max_distance = (typed_name.chars().count() / 3).clamp(1, 3);
    let known_names = known_names
        .into_iter()
        .filter(|name| name.len().abs_diff(typed_name.len()) <= max_distance && name.len() < 200);
    let mut candidates: Vec<_> = known_names
        .map(|name| (if name.eq_ignore_ascii_case(typed_name) { 0 } else { estimate_distance(name, typed_name) }, name))
        .collect();
    candidates.sort_unstable();
    let distances = candidates
        .into_iter()
        .take(6)
        .map(|(_, name)| (strsim::osa_distance(&typed_name.to_lowercase(), &name.to_lowercase()), name));
    distances.min().filter(|&(distance, _)| distance <= max_distance).map(|(_, name)| name)
}

/// Returns the byte count between the common prefix and suffix of `a` and `b`: a cheap bound on their edit distance.
pub fn estimate_distance(a: &str, b: &str) -> usize {
    let prefix_length = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let suffix_length = a.bytes().rev().zip(b.bytes().rev()).take_while(|(a, b)| a == b).count();
    a.len().max(b.len()) - (prefix_length + suffix_length).min(a.len().min(b.len()))
}
