//! Types that every other layer uses: paths, spans, diagnostic codes and errors.

mod code;
mod diagnostic;
mod edit;
mod error;
mod kind;
mod location;
mod pack_error;
pub mod parallel;
pub mod path;
mod pattern;
mod pattern_set;
pub mod portability;
mod progress;
mod span;
mod spelling;

pub use code::{Code, Severity};
pub use diagnostic::{Diagnostic, Label, RawDiagnostic, count_errors, format_quoted_list};
pub use edit::{Applicability, Edit, FileEdits, Fix, apply_edits, compose_edits};
pub use error::{Error, MoveError, RenameError, Result, WriteError};
pub use kind::{FileKind, MediaKind, names};
pub use location::{Location, Position};
pub use pack_error::PackError;
pub use path::ResPath;
pub use pattern::Pattern;
pub use pattern_set::PatternSet;
pub use progress::Progress;
pub use span::{Cursor, Span, bom_len, find_line_starts, split_lines_inclusive};
pub use spelling::{estimate_distance, find_similar_name};

/// A short string, such as a node id or a frame name, stored without an allocation.
pub type Name = compact_str::CompactString;
