//! `--set key=value`: changes to a scenario that leave its file alone.

use std::fmt;
use std::path::Path;

use serde_json::Value;
use swarm_world::Grid;
use swarm_world::yaml::{self, FileError};

use super::shipped::{self, MODELS};
use super::{Scenario, file};

/// A new value for one key of a scenario.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// Keys, list indices and robots' names, joined by dots.
    key: String,
    value: Value,
}

impl Setting {
    /// Reads `key=value`, where the value is YAML.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (key, value) = split(text)?;
        // The title is the one key that takes any text, YAML or not.
        Ok(Self { key: key.into(), value: if key == "title" { value.into() } else { parse_value(value)? } })
    }

    /// Reads `key=value,value,…`, and gives a setting for each value.
    pub fn parse_choices(text: &str) -> Result<Vec<Self>, String> {
        let (key, values) = split(text)?;
        let values: Vec<Value> = parse_value(&format!("[{values}]"))?;
        Ok(values.into_iter().map(|value| Self { key: key.into(), value }).collect())
    }

    /// The key.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The value, as one would type it.
    pub fn value(&self) -> String {
        self.value.as_str().map_or_else(|| self.value.to_string(), str::to_owned)
    }

    fn apply(&self, mut place: &mut Value, default_model: &Value) -> Result<(), String> {
        let mut is_model = false;
        for part in self.key.split('.') {
            if is_model {
                spell_out(place, default_model)?;
            }
            is_model = part == "model";
            place = match place {
                Value::Array(items) => {
                    let index = part.parse().ok().or_else(|| items.iter().position(|item| item["name"] == part));
                    index.and_then(|index| items.get_mut(index)).ok_or(format!("that list has no `{part}`"))?
                }
                Value::Object(_) | Value::Null => &mut place[part],
                _ => return Err(format!("what comes before `{part}` has no parts")),
            };
        }
        *place = self.value.clone();
        Ok(())
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}={}", self.key, self.value())
    }
}

fn split(text: &str) -> Result<(&str, &str), String> {
    let parts = text.split_once('=').map(|(key, value)| (key.trim(), value.trim()));
    let is_whole = |(key, value): &(&str, &str)| !key.is_empty() && !value.is_empty() && key.split('.').count() < 16;
    parts.filter(is_whole).ok_or("a setting is KEY=VALUE, such as network.loss=0.2".into())
}

fn parse_value<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    yaml::parse_untyped(text, Path::new("")).map_err(|error| error.cause)
}

/// Puts a preset's figures in place of its name, so that one of them can be changed.
fn spell_out(model: &mut Value, default: &Value) -> Result<(), String> {
    if model.is_null() {
        *model = if default.is_null() { "burger".into() } else { default.clone() };
    }
    if let Some(figures) = model.as_str().and_then(|name| shipped::text(&MODELS, format!("{name}.yaml"))) {
        *model = parse_value(figures)?;
    }
    Ok(())
}

/// As [`file::parse`], with `settings` applied in order.
pub(super) fn parse(
    text: &str,
    path: &Path,
    load_map: &dyn Fn(&Path, f64) -> Result<Grid, FileError>,
    settings: &[Setting],
) -> Result<Scenario, FileError> {
    if settings.is_empty() {
        return file::parse(text, path, load_map);
    }
    let mut keys = Value::Object(yaml::parse_untyped(text, path)?);
    for setting in settings {
        let model = keys["model"].clone();
        setting.apply(&mut keys, &model).map_err(|cause| FileError::new(path, format!("{setting}: {cause}")))?;
    }
    // The new text is all on line 1, which says nothing to the user, so a fault of the file's own is told first.
    file::parse(&to_yaml(&keys), path, load_map).map_err(|error| {
        file::parse(text, path, load_map).err().unwrap_or_else(|| {
            let cause = error.cause.replace("line 1: ", "");
            let cause = cause.split(" at line 1,").next().unwrap_or_default();
            let settings: Vec<_> = settings.iter().map(Setting::to_string).collect();
            FileError::new(path, format!("with {}: {cause}", settings.join(", ")))
        })
    })
}

/// As JSON, but with short words bare, so that `no` is a name or a boolean as its key requires.
fn to_yaml(value: &Value) -> String {
    match value {
        Value::String(word) if (1..=3).contains(&word.len()) && word.chars().all(char::is_alphabetic) => word.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(to_yaml).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{}: {}", Value::from(&**key), to_yaml(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
