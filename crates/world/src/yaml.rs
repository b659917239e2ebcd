//! Reads YAML files, and numbers in them that are checked where the line is still known.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The largest YAML file, in bytes.
pub const MAX_BYTES: u64 = 16 << 20;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong, with the line where there is one.
    pub cause: String,
}

impl FileError {
    /// The error that `cause` makes of the file at `path`.
    pub fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Reads the UTF-8 text file at `path`, if it has at most `max_bytes`.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String, FileError> {
    let mut text = String::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(max_bytes + 1).read_to_string(&mut text))
        .map_err(|error| FileError::new(path, error))?;
    if text.len() as u64 > max_bytes {
        return Err(FileError::new(path, format!("the file is over the limit of {} MB", max_bytes >> 20)));
    }
    Ok(text)
}

/// Reads and parses the file at `path`.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    parse(&read_text(path, MAX_BYTES)?, path)
}

/// Parses `text`; errors name `path`.
pub fn parse<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T, FileError> {
    parse_with(text, path, false)
}

/// As [`parse`], for types that take any value: words such as `no` stay words, since they may be names.
pub fn parse_untyped<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T, FileError> {
    parse_with(text, path, true)
}

fn parse_with<T: DeserializeOwned>(text: &str, path: &Path, strict_booleans: bool) -> Result<T, FileError> {
    let options = serde_saphyr::options! {
        with_snippet: false,
        strict_booleans: strict_booleans,
        budget: serde_saphyr::budget! { max_nodes: 1_000_000, max_events: 2_000_000, max_depth: 32 },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| FileError::new(path, error))
}

/// Defines a number type that a file can only fill with values in a range.
macro_rules! ranged {
    ($name:ident, $range:expr, $expected:literal) => {
        #[doc = concat!("A number ", $expected, ".")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
        pub struct $name(pub f64);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                number_in(deserializer, $range, $expected).map(Self)
            }
        }
    };
}

ranged!(Real, -1e5..=1e5, "from -100000 to 100000");
ranged!(Positive, 1e-4..=1e7, "above zero (0.0001 to 10000000)");
ranged!(NonNegative, 0.0..=1e7, "from 0 to 10000000");
ranged!(Angle, -10.0..=10.0, "in radians, from -10 to 10");
ranged!(Fraction, 0.0..=1.0, "from 0 to 1");

fn number_in<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
    range: std::ops::RangeInclusive<f64>,
    expected: &str,
) -> Result<f64, D::Error> {
    let number = f64::deserialize(deserializer)?;
    if !range.contains(&number) {
        return Err(serde::de::Error::custom(format!("expected a number {expected}, found {number}")));
    }
    Ok(number)
}
