//! What is wrong with a shader, and where.

use std::fmt;

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// Empty for text that came from no file.
    pub file: String,
    /// From 1. It is 0 for the whole file, and in SPIR-V.
    pub line: u32,
}

impl Place {
    pub fn whole(file: impl Into<String>) -> Self {
        Self { file: file.into(), line: 0 }
    }
}

/// A [`Place`] that is cheap to copy.
#[derive(Clone, Copy, PartialEq)]
pub struct Line<'a> {
    /// A thin pointer keeps tokens small.
    pub file: &'a &'a str,
    pub number: u32,
}

impl<'a> Line<'a> {
    /// A key that sorts by file, and then by line.
    pub fn order(self) -> (&'a str, u32) {
        (self.file, self.number)
    }
}

impl From<Line<'_>> for Place {
    fn from(line: Line<'_>) -> Self {
        Self { file: (*line.file).into(), line: line.number }
    }
}

impl From<&Place> for Place {
    fn from(place: &Place) -> Self {
        place.clone()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&*self.file, self.line) {
            (file, 0) => f.write_str(&printable(file)),
            ("", line) => write!(f, "line {line}"),
            (file, line) => write!(f, "{}:{line}", printable(file)),
        }
    }
}

/// Something wrong with a shader, or worth knowing about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Diagnostic {
    pub place: Place,
    pub message: String,
    /// What to do about it, where the message does not make that plain.
    pub cure: Option<String>,
}

impl Diagnostic {
    pub fn new(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self { place: place.into(), message: message.into(), cure: None }
    }

    #[must_use]
    pub fn with_cure(self, cure: impl Into<String>) -> Self {
        Self { cure: Some(cure.into()), ..self }
    }

    /// The `file:line: severity: message` form that editors and CI logs link from.
    pub fn describe(&self, severity: &str) -> String {
        let fault = format!("{}: {severity}: {}\n", self.place, printable(&self.message));
        match &self.cure {
            Some(cure) => format!("{fault}  cure: {}\n", printable(cure)),
            None => fault,
        }
    }

    /// The same, with the library's calls in place of the command's flags.
    #[must_use]
    pub fn for_library(&self) -> Self {
        let cure = self.cure.as_ref().map(|cure| {
            let spans =
                cure.split('`').map(|span| match span.split_once(' ').unwrap_or((span, "")) {
                    ("-I", _) => "include".into(),
                    ("-D", "") => "define".into(),
                    ("-D", name) => {
                        format!("define({:?}, …)", name.split('=').next().unwrap_or(name))
                    }
                    ("-U", name) => format!("undefine({name:?})"),
                    ("--prelude", "") => "prelude".into(),
                    ("--prelude", file) => format!("prelude({file:?})"),
                    ("--exclude", _) => "exclude".into(),
                    _ => span.to_owned(),
                });
            spans.collect::<Vec<_>>().join("`")
        });
        Self { cure, ..self.clone() }
    }

    /// The same fault, as the reason why a block is not shown.
    #[must_use]
    pub fn leaving_out(self, block: &str) -> Self {
        Self { message: format!("`{block}` is left out: {}", self.message), ..self }
    }
}

/// One line.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, printable(&self.message))?;
        self.cure.iter().try_for_each(|cure| write!(f, "; {}", printable(cure)))
    }
}

impl std::error::Error for Diagnostic {}

/// Escapes the control characters with which a shader or its name could drive a terminal.
pub fn printable(text: &str) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(escape).collect()
}
