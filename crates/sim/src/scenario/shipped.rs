//! The files of `config/`, compiled in so that an installed `swarm` needs nothing beside it.

use std::path::Path;

use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;
use swarm_world::parse_moving_ai;
use swarm_world::yaml::{self, FileError};

use super::{Scenario, Setting, setting};

static SCENARIOS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../config/scenarios");
static MAPS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../config/maps");
pub(super) static MODELS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../config/models");

/// The names of the shipped scenarios.
pub fn shipped_names() -> Vec<&'static str> {
    names(&SCENARIOS)
}

pub(super) fn names(folder: &'static Dir) -> Vec<&'static str> {
    let mut names: Vec<_> = folder.files().filter_map(|file| file.path().file_stem()?.to_str()).collect();
    names.sort_unstable();
    names
}

/// The file of this `name` in `folder`, which holds each `kind` of something.
pub(super) fn preset<T: DeserializeOwned>(folder: &'static Dir, kind: &str, name: &str) -> Result<T, String> {
    let unknown = || format!("unknown {kind} `{name}`; the presets are {}", names(folder).join(", "));
    let text = text(folder, format!("{name}.yaml")).ok_or_else(unknown)?;
    yaml::parse(text, Path::new(name)).map_err(|error| error.to_string())
}

pub(super) fn text(folder: &'static Dir, file: impl AsRef<Path>) -> Option<&'static str> {
    folder.get_file(file)?.contents_utf8()
}

pub(super) fn scenario(name: &Path, settings: &[Setting]) -> Result<Scenario, FileError> {
    let unknown = || format!("no such file, and no such shipped scenario; those are {}", shipped_names().join(", "));
    let scenario = text(&SCENARIOS, name.with_extension("yaml")).ok_or_else(|| FileError::new(name, unknown()))?;
    let load_map = |path: &Path, cell_size| {
        let map = path.file_name().and_then(|file| text(&MAPS, file)).ok_or_else(|| "no such shipped map".to_owned());
        map.and_then(|map| parse_moving_ai(map, cell_size)).map_err(|cause| FileError::new(path, cause))
    };
    setting::parse(scenario, name, &load_map, settings)
}
