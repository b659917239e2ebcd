//! Node lists, which the launch files and [`crate::supervisor`] start alike.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

/// The processes of one machine. `launch/node_list.py` reads this as JSON.
#[derive(Debug, Default, Serialize)]
pub struct NodeList {
    /// Variables to set for every process, or with `None` to remove.
    pub environment: BTreeMap<&'static str, Option<String>>,
    /// What to start.
    pub programs: Vec<Program>,
}

/// One process.
#[derive(Clone, Debug, Serialize)]
pub struct Program {
    /// An executable of this package.
    pub executable: &'static str,
    /// Its node's full name.
    pub label: String,
    /// Its command line.
    pub arguments: Vec<String>,
    /// Whether it is started again when it dies. The end of any other process ends them all.
    pub respawn: bool,
}

impl Program {
    /// A node called `name` in `namespace`, which is a robot's name or empty.
    pub fn new(executable: &'static str, namespace: &str, name: &str) -> Self {
        let label = if namespace.is_empty() { format!("/{name}") } else { format!("/{namespace}/{name}") };
        Self { executable, label, arguments: vec!["--ros-args".into()], respawn: true }
            .remap("__ns", &format!("/{namespace}"))
            .remap("__node", name)
    }

    /// Sets a parameter. JSON is YAML too, and keeps text such as `no` or `12` text.
    pub fn parameter(mut self, name: &str, value: impl Into<serde_json::Value>) -> Self {
        self.arguments.extend(["-p".into(), format!("{name}:={}", value.into())]);
        self
    }

    /// Renames a topic or a service.
    pub fn remap(mut self, from: &str, to: &str) -> Self {
        self.arguments.extend(["-r".into(), format!("{from}:={to}")]);
        self
    }

    /// Makes the end of this process the end of all.
    pub fn essential(self) -> Self {
        Self { respawn: false, ..self }
    }
}

/// `path` as a parameter that means the same in any working folder.
pub fn absolute(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path)?;
    absolute.to_str().map(String::from).with_context(|| format!("{}: ROS takes only UTF-8 paths", path.display()))
}
