//! Small files in which a node keeps what must outlive it.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rclrs::Node;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The file in ROS's home folder for this `kind` of state, this domain and this node; `parameter` can name another.
pub fn usual(node: &Node, kind: &str, parameter: &str) -> Result<PathBuf> {
    let ros_home = std::env::var_os("ROS_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".ros")));
    let ros_home = ros_home.with_context(|| format!("there is no home folder: set the parameter {parameter}"))?;
    let name = format!("{kind}-{}{}.json", node.domain_id(), node.fully_qualified_name().replace('/', "."));
    Ok(ros_home.join("swarm_nav").join(name))
}

/// The state in a file; `None` if there is no such file.
pub fn read<State: DeserializeOwned>(path: &Path) -> Result<Option<State>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => Ok(Some(serde_json::from_slice(&bytes?)?)),
    }
}

/// Writes `state` as JSON, whole or not at all. A `durable` write waits for the disk, and so survives a power cut.
pub fn write(path: &Path, state: &impl Serialize, durable: bool) -> Result<()> {
    let folder = path.parent().context("it is no file")?;
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&serde_json::to_vec(state)?)?;
    if durable {
        file.as_file().sync_all()?;
    }
    file.persist(path)?;
    if durable {
        std::fs::File::open(folder)?.sync_all()?;
    }
    Ok(())
}
