//! What a run has to say besides its result, and how it ends.

use std::collections::HashSet;

use uniform_arena_layout::read::Diagnostic;

/// The exit status. The worst one wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Clean = 0,
    Findings = 1,
    Failed = 2,
}

/// Says each thing once, however many shaders import the file that it is about.
#[derive(Default)]
pub struct Log {
    pub status: Status,
    said: HashSet<Diagnostic>,
    warnings: usize,
    findings: usize,
}

impl Log {
    pub fn error(&mut self, error: &Diagnostic) {
        self.status = Status::Failed;
        if self.said.insert(error.clone()) {
            eprint!("{}", error.describe("error"));
        }
    }

    /// `severity` is `warning` or `note`.
    pub fn warn(&mut self, severity: &str, warnings: impl IntoIterator<Item = Diagnostic>) {
        let mut warnings = Vec::from_iter(warnings);
        warnings.sort();
        for warning in warnings {
            if self.said.insert(warning.clone()) {
                self.warnings += 1;
                eprint!("{}", warning.describe(severity));
            }
        }
    }

    /// The text of a finding, which belongs to the result.
    pub fn finding(&mut self, severity: &str, finding: &Diagnostic) -> String {
        self.status = self.status.max(Status::Findings);
        if !self.said.insert(finding.clone()) {
            return String::new();
        }
        self.findings += 1;
        finding.describe(severity)
    }

    pub fn findings(&self) -> String {
        counted(self.findings, "finding", "findings")
    }

    pub fn warnings(&self) -> String {
        counted(self.warnings, "warning or note", "warnings or notes")
    }
}

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
