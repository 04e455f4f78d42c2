//! What TOML and JSON values have in common.

use std::borrow::Cow;

use crate::base::{Code, RawDiagnostic, Span};

pub trait Value<'a>: Copy {
    fn span(self) -> Span;
    fn string(self) -> Option<Cow<'a, str>>;
    fn integer(self) -> Option<i64>;
    /// Returns an integer or a float.
    fn number(self) -> Option<f64>;
    fn boolean(self) -> Option<bool>;
    fn items(self) -> Option<impl ExactSizeIterator<Item = Self>>;
    fn entries(self) -> Option<impl Iterator<Item = Entry<'a, Self>>>;

    fn is_table(self) -> bool;
    fn get(self, key: &str) -> Option<Self>;

    /// Reads an array of exactly `N` values that `read_item` accepts.
    fn read_array<T: Copy + Default, const N: usize>(self, read_item: impl Fn(Self) -> Option<T>) -> Option<[T; N]> {
        let items = self.items().filter(|items| items.len() == N)?;
        let mut array = [T::default(); N];
        for (element, item) in array.iter_mut().zip(items) {
            *element = read_item(item)?;
        }
        Some(array)
    }

    fn unsigned(self) -> Option<u32> {
        self.integer()?.try_into().ok()
    }

    fn positive(self) -> Option<u32> {
        self.unsigned().filter(|&number| number > 0)
    }
}

pub struct Entry<'a, V> {
    pub key: Cow<'a, str>,
    pub key_span: Span,
    pub value: V,
}

pub fn report_syntax_error(error_code: Code, span: Span, language: &str, message: &str) -> RawDiagnostic {
    if message.contains("recurs") {
        RawDiagnostic::new(Code::TooLarge, span, format!("nested deeper than the {language} parser can take"))
            .with_note("flatten the arrays and tables here")
    } else {
        RawDiagnostic::new(error_code, span, format!("not valid {language}: {message}"))
            .with_note("the rest of this file is checked once it parses")
    }
}
