//! Many patterns, indexed so that a path is tried only against those that could match it.

use rustc_hash::FxHashMap;

use super::{Pattern, path};

#[derive(Default)]
pub struct PatternSet<'a> {
    /// Patterns with their indexes, each under its rarest complete word.
    by_word: FxHashMap<&'a [u8], Vec<(usize, &'a Pattern)>>,
    /// The patterns without a selective word, under the directory of their prefix.
    by_directory: FxHashMap<&'a str, Vec<(usize, &'a Pattern)>>,
    pattern_count: usize,
}

impl<'a> PatternSet<'a> {
    pub fn new(patterns: impl Iterator<Item = &'a Pattern> + Clone) -> Self {
        let (mut word_counts, mut directory_counts): (FxHashMap<_, usize>, FxHashMap<_, usize>) = Default::default();
        for pattern in patterns.clone() {
            for word in list_complete_words(pattern) {
                *word_counts.entry(word).or_default() += 1;
            }
            *directory_counts.entry(path::directory(pattern.prefix())).or_default() += 1;
        }
        let mut set = Self::default();
        for (index, pattern) in patterns.enumerate() {
            let directory = path::directory(pattern.prefix());
            set.pattern_count += 1;
            match list_complete_words(pattern)
                .min_by_key(|word| word_counts[word])
                .filter(|word| word_counts[word] < directory_counts[directory])
            {
                Some(word) => set.by_word.entry(word).or_default().push((index, pattern)),
                None => set.by_directory.entry(directory).or_default().push((index, pattern)),
            }
        }
        set
    }

    /// Returns, for each pattern, the items whose path it matches.
    pub fn group_matches<'p, T: Clone + PartialEq>(&self, items: impl Iterator<Item = (&'p str, T)>) -> Vec<Vec<T>> {
        let mut lists = vec![Vec::new(); self.pattern_count];
        for (path, item) in items {
            for index in self.find_matches(path) {
                lists[index].push(item.clone());
            }
        }
        for list in &mut lists {
            list.dedup();
        }
        lists
    }

    /// Returns the indexes of the patterns that match `path`, possibly with duplicates.
    pub fn find_matches<'s>(&'s self, path: &'s str) -> impl Iterator<Item = usize> + 's {
        let words = list_words(if self.by_word.is_empty() { b"" } else { path.as_bytes() })
            .filter_map(|word| self.by_word.get(word));
        let directories = path::ancestors(path).chain([""]).filter_map(|directory| self.by_directory.get(directory));
        words.chain(directories).flatten().filter(move |(_, pattern)| pattern.matches(path)).map(|&(index, _)| index)
    }
}

/// Returns the runs of letters and the runs of digits in `text`.
fn list_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    split_runs(text).filter(|run| classify_byte(run[0]) != ByteClass::Separator)
}

#[derive(PartialEq)]
enum ByteClass {
    Separator,
    Digit,
    Letter,
}

fn classify_byte(byte: u8) -> ByteClass {
    match byte {
        b'0'..=b'9' => ByteClass::Digit,
        b'a'..=b'z' | b'A'..=b'Z' | 0x80.. => ByteClass::Letter,
        _ => ByteClass::Separator,
    }
}

fn split_runs(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.chunk_by(|&a, &b| classify_byte(a) == classify_byte(b))
}

/// Returns the words that every match of `pattern` has: those that are not adjacent to a wildcard.
fn list_complete_words(pattern: &Pattern) -> impl Iterator<Item = &[u8]> {
    let last_index = pattern.segments().len() - 1;
    pattern.segments().iter().enumerate().flat_map(move |(index, segment)| {
        let mut runs = split_runs(segment.as_bytes());
        if index > 0 {
            runs.next();
        }
        if index < last_index {
            runs.next_back();
        }
        runs.filter(|run| classify_byte(run[0]) != ByteClass::Separator)
    })
}
