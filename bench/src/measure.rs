//! Clocks, and running a peer's program.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use rustix::time::{ClockId, clock_gettime};

/// The result of `work`, and the CPU seconds that it took on this thread.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    timed_by(ClockId::ThreadCPUTime, work)
}

/// The result of `work`, and the seconds that it took by `clock`.
pub fn timed_by<T>(clock: ClockId, work: impl FnOnce() -> T) -> (T, f64) {
    let start = clock_gettime(clock);
    let result = work();
    let taken = clock_gettime(clock) - start;
    (result, taken.tv_sec as f64 + 1e-9 * taken.tv_nsec as f64)
}

/// What `command` prints when it reads `input`.
pub fn output_of(command: &mut Command, input: &str) -> Result<Vec<u8>> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input.as_bytes())?;
    file.rewind()?;
    let output = command.stdin(file).stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {command:?}; `make bench` builds the peers"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", output.status);
    Ok(output.stdout)
}

/// The numbers that `command` prints when it reads `input`.
pub fn numbers_from(command: &mut Command, input: &str) -> Result<Vec<f64>> {
    let text = String::from_utf8(output_of(command, input)?)?;
    text.split_whitespace().map(|word| word.parse().with_context(|| format!("{command:?} printed {text}"))).collect()
}
