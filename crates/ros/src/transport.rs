//! How Fast DDS carries a process's messages.
//!
//! By default it uses shared memory between the processes of one machine. One that is killed there can leave a port
//! locked or full, which holds up the others' messages for seconds, a watchdog's stop among them. UDP has no such state.

use std::env;
use std::ffi::{CStr, OsStr, c_char};
use std::io::Write;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// The variable that says how far discovery reaches.
pub const RANGE: &str = "ROS_AUTOMATIC_DISCOVERY_RANGE";
/// The variables by which a user sets up discovery or transports for themselves.
pub const USER_SETTINGS: [&str; 8] = [
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS2_EASY_MODE",
    "ROS_LOCALHOST_ONLY",
    PROFILE_VARIABLES[0],
    PROFILE_VARIABLES[1],
    "FASTDDS_ENVIRONMENT_FILE",
    "CYCLONEDDS_URI",
];
/// Jazzy reads the first, and Kilted the second.
const PROFILE_VARIABLES: [&str; 2] = ["FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"];
const LOOPBACK_PROFILE: &str = include_str!("loopback.xml");

unsafe extern "C" {
    safe fn rmw_get_implementation_identifier() -> *const c_char;
}

/// What a process sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cargo {
    /// What robots depend on.
    Control,
    /// Only pictures, which are too large for a viewer's UDP socket, and so keep shared memory.
    Pictures,
}

/// Sets up this process's transports. The file that it may give has to last until the first node exists.
///
/// # Safety
///
/// No other thread may be reading the environment.
pub unsafe fn choose(cargo: Cargo) -> Result<Option<NamedTempFile>> {
    // SAFETY: by the caller's promise.
    let set = |name: &str, value: &OsStr| unsafe { env::set_var(name, value) };
    let is_unset = |name: &str| env::var_os(name).is_none_or(|value| value.is_empty());
    if cargo == Cargo::Control && is_unset("FASTDDS_BUILTIN_TRANSPORTS") {
        set("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4".as_ref());
    }
    let is_local =
        env::var_os(RANGE).is_some_and(|range| range == "LOCALHOST") && USER_SETTINGS.into_iter().all(is_unset);
    if !is_local || !is_fast_dds() {
        return Ok(None);
    }

    // ROS's own LOCALHOST always adds shared memory, and answers any machine that has this one as a static peer.
    let shared = if cargo == Cargo::Pictures { "<transport_id>shared</transport_id>" } else { "" };
    let mut profile = NamedTempFile::with_prefix("swarm_nav-dds-").context("cannot write a DDS profile")?;
    profile
        .write_all(LOOPBACK_PROFILE.replace("<!-- more -->", shared).as_bytes())
        .context("cannot write a DDS profile")?;
    for name in PROFILE_VARIABLES {
        set(name, profile.path().as_os_str());
    }
    // Else a profile in the working folder would replace this one.
    set("SKIP_DEFAULT_XML_FILE", "1".as_ref());
    set(RANGE, "SYSTEM_DEFAULT".as_ref());
    Ok(Some(profile))
}

fn is_fast_dds() -> bool {
    let name = rmw_get_implementation_identifier();
    // SAFETY: a middleware's name is a static C string.
    !name.is_null() && unsafe { CStr::from_ptr(name) }.to_bytes().starts_with(b"rmw_fastrtps")
}
