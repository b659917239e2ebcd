//! Tells scenarios, fleets and maps apart, and describes their keys to editors.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::generate::SchemaSettings;
use serde::de::IgnoredAny;
use swarm_world::yaml::{self, FileError};

use super::file::ScenarioFile;
use super::file::fleet::FleetFile;

pub(super) const ONLY_A_MAP: &str =
    "this is a map, which has no robots; name it under `map` in a scenario or fleet file";

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// See [`super::Scenario`].
    Scenario,
    /// See [`super::Fleet`].
    Fleet,
    /// See [`swarm_world::load_map`].
    Map,
}

impl FileKind {
    /// By its ending, or else its keys. What is no file may be a shipped scenario's name.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        match Self::by_ending(path) {
            None if path.is_file() => Self::by_keys(&yaml::read_text(path, yaml::MAX_BYTES)?, path),
            kind => Ok(kind.unwrap_or(Self::Scenario)),
        }
    }

    /// `None` for YAML.
    pub(super) fn by_ending(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "map" | "pgm" | "png" => Some(Self::Map),
            "scen" => Some(Self::Scenario),
            _ => None,
        }
    }

    fn by_keys(text: &str, path: &Path) -> Result<Self, FileError> {
        let telling = [("image", Self::Map), ("fleet", Self::Fleet)];
        // Parsing a large scenario twice would double the time that it takes to refuse one.
        let may_tell = telling.iter().any(|(key, _)| text.contains(key));
        let keys: BTreeMap<String, IgnoredAny> = if may_tell { yaml::parse(text, path)? } else { BTreeMap::new() };
        Ok(telling.into_iter().find(|(key, _)| keys.contains_key(*key)).map_or(Self::Scenario, |(_, kind)| kind))
    }

    /// Adds to the `error` of reading `text` as this kind, if the text is of another.
    pub(super) fn explain(self, text: &str, error: FileError) -> FileError {
        // Only a stray key hints at that, and a file past a limit must not be read twice.
        let found = error.cause.starts_with("unknown field").then(|| Self::by_keys(text, &error.path).ok()).flatten();
        let cause = match found {
            Some(Self::Scenario) if self == Self::Scenario && text.contains("base:") => {
                format!("{}. If this is a fleet file, its robots go under the key `fleet`", error.cause)
            }
            None => return error,
            Some(found) if found == self => return error,
            Some(Self::Map) => ONLY_A_MAP.into(),
            Some(Self::Fleet) => {
                "this is a fleet file, for `swarm station` and `swarm robot`; a scenario lists `robots` with goals"
                    .into()
            }
            Some(Self::Scenario) => format!("this is no fleet file, as it has no key `fleet`: {}", error.cause),
        };
        FileError { cause, ..error }
    }
}

/// The JSON Schema of scenario files.
pub fn scenario_schema() -> String {
    schema::<ScenarioFile>()
}

/// The JSON Schema of fleet files.
pub fn fleet_schema() -> String {
    schema::<FleetFile>()
}

/// Draft 7 is the one that every editor knows.
fn schema<File: schemars::JsonSchema>() -> String {
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<File>();
    serde_json::to_string_pretty(&schema).expect("a schema is JSON")
}
