//! Standard output and standard error: colour, relative paths, progress and closed pipes.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stderr, Stdout, Write};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use camino::Utf8Path;

use super::progress_bar::ProgressBar;
use crate::base::{Error, Progress, Result};
use crate::fs::read;
use crate::report::style::Style;

pub struct Console {
    stdout: BufWriter<AutoStream<Stdout>>,
    stderr: AutoStream<Stderr>,
    stdout_style: Style,
    has_stderr_color: bool,
    progress_bar: Option<ProgressBar>,
    pub progress: Progress,
    /// Whether the reader of standard output has closed the pipe.
    pub is_closed: bool,
}

impl Console {
    pub fn new(color_choice: clap::ColorChoice) -> Self {
        let (stdout, has_color) = open_stream(io::stdout(), color_choice);
        let (stderr, has_stderr_color) = open_stream(io::stderr(), color_choice);
        let progress = Progress::default();
        let shows_progress = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self {
            stdout: BufWriter::with_capacity(1 << 16, stdout),
            stderr,
            stdout_style: Style { has_color, path_prefix: String::new() },
            has_stderr_color,
            progress_bar: shows_progress.then(|| ProgressBar::start(progress.clone())),
            progress,
            is_closed: false,
        }
    }

    /// Shows paths relative to `base_directory` if `root` is beneath it.
    pub fn set_base_directory(&mut self, base_directory: &Utf8Path, root: &Utf8Path) {
        if let Some((base_directory, _)) = read::resolve_links(base_directory)
            && let Some(relative_root) = read::strip_root(&base_directory, root)
        {
            self.stdout_style.path_prefix = match relative_root.as_str() {
                "" => String::new(),
                directory => format!("{directory}/"),
            };
        }
    }

    pub fn stop_progress_bar(&mut self) {
        if let Some(progress_bar) = self.progress_bar.take() {
            progress_bar.stop();
        }
    }

    pub fn write_stdout(&mut self, write: impl FnOnce(&mut dyn Write, &Style) -> io::Result<()>) -> Result<()> {
        self.stop_progress_bar();
        match write(&mut self.stdout, &self.stdout_style) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => self.is_closed = true,
            result => result.map_err(Error::io("write to", "standard output"))?,
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        self.write_stdout(|output, _| output.flush())
    }

    /// A failure is ignored, because no stream is left to report it on.
    pub fn write_stderr(&mut self, write: impl FnOnce(&mut dyn Write, &Style) -> io::Result<()>) {
        self.stop_progress_bar();
        let style = Style { has_color: self.has_stderr_color, ..self.stdout_style.clone() };
        let _ = write(&mut BufWriter::new(&mut self.stderr), &style);
    }
}

/// Returns the stream, and whether to write colours to it.
fn open_stream<S: RawStream>(stream: S, color_choice: clap::ColorChoice) -> (AutoStream<S>, bool) {
    let has_color = match color_choice {
        clap::ColorChoice::Auto => AutoStream::choice(&stream) != ColorChoice::Never,
        choice => choice == clap::ColorChoice::Always,
    };
    // Output without colour has nothing to strip, so it passes through unparsed.
    (if has_color { AutoStream::always(stream) } else { AutoStream::always_ansi(stream) }, has_color)
}
