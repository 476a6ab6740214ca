//! Reads `?objects=100&verify` as `--objects=100 --verify`, a key at a time, so that one mistake
//! spoils no other key.

use anyhow::{Result, ensure};
use clap::error::ContextKind;
use clap::{CommandFactory, Parser};

use crate::options::Options;

const PROGRAM: &str = env!("CARGO_PKG_NAME");

#[derive(Default)]
pub struct Address {
    /// The good keys with their values. A switch is here only if it is on, and has no value.
    pub accepted: Vec<(String, String)>,
    /// A sentence for each key that has no effect. These do not stop the demo, since links gather
    /// keys of their own as they are passed around.
    pub ignored: Vec<String>,
    /// The reason for each bad value.
    refused: Vec<String>,
}

impl Address {
    pub fn read(query: impl Iterator<Item = (String, String)>) -> Self {
        let mut command = Options::command();
        command.build();
        let mut address = Self::default();
        let mut seen = Vec::new();
        for (key, value) in query {
            let flag = command.get_arguments().find(|flag| flag.get_long() == Some(&key));
            match flag {
                None => address.ignored.push(unknown(&key)),
                Some(_) if seen.contains(&key) => {
                    address
                        .ignored
                        .push(format!("\"{key}\" is given twice, and the first counts."));
                }
                Some(flag) if flag.get_action().takes_values() => address.add_value(&key, value),
                Some(_) => address.add_switch(&key, &value),
            }
            seen.push(key);
        }
        address
    }

    pub fn options(&self) -> Result<Options> {
        ensure!(self.refused.is_empty(), "{}", self.refused.join("\n"));
        let arguments = self.accepted.iter().map(|(key, value)| argument(key, value));
        Options::read([PROGRAM.to_owned()].into_iter().chain(arguments))
    }

    fn add_value(&mut self, key: &str, value: String) {
        match Options::read([PROGRAM, &argument(key, &value)]) {
            Ok(_) => self.accepted.push((key.to_owned(), value)),
            Err(error) => self.refused.push(error.to_string()),
        }
    }

    fn add_switch(&mut self, key: &str, value: &str) {
        match &*value.to_lowercase() {
            "" | "1" | "true" | "yes" | "on" => self.accepted.push((key.to_owned(), String::new())),
            "0" | "false" | "no" | "off" => {}
            _ => self.refused.push(format!(
                "'{key}' is a switch and cannot be '{value}': write {key} to turn it on, or {key}=0"
            )),
        }
    }
}

fn argument(key: &str, value: &str) -> String {
    if value.is_empty() { format!("--{key}") } else { format!("--{key}={value}") }
}

fn unknown(key: &str) -> String {
    let plain = key.trim_start_matches('-').to_lowercase();
    // One more letter makes clap offer the flag even where only dashes or capitals were wrong.
    let error = Options::try_parse_from([PROGRAM, &format!("--{plain}_")]).err();
    let advice = match error.as_ref().and_then(|error| error.get(ContextKind::SuggestedArg)) {
        Some(flag) => format!("Did you mean \"{}\"?", flag.to_string().trim_start_matches('-')),
        None => "The help lists them.".into(),
    };
    format!("\"{key}\" is no option, and is ignored. {advice}")
}
