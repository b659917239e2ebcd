//! Reads YAML files, and numbers in them that are checked where the line is still known.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, MessageFormatter, Spanned, UserMessageFormatter};

/// The largest YAML file, in bytes.
pub const MAX_BYTES: u64 = 16 << 20;
const MAX_VALUES: usize = 1_000_000;
const MAX_DEPTH: usize = 32;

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
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
        .map_err(|error| FileError::new(path, error))?;
    if bytes.len() as u64 > max_bytes {
        return Err(FileError::new(path, format!("the file is over the limit of {} MB", max_bytes >> 20)));
    }
    String::from_utf8(bytes).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
        FileError::new(path, format!("line {line}: this is not UTF-8 text; save the file as UTF-8"))
    })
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
        coerce_quoted_scalars: true,
        // A whole fleet may share one model by an alias.
        budget: serde_saphyr::budget! {
            max_nodes: MAX_VALUES, max_events: 2 * MAX_VALUES, max_depth: MAX_DEPTH, enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options)
        .map_err(|error| FileError::new(path, error.render_with_formatter(&PlainWords)))
}

/// Speaks of what is in the file, where the library speaks of its parser's events and of Rust's types.
struct PlainWords;

impl MessageFormatter for PlainWords {
    fn format_message<'a>(&self, error: &'a Error) -> Cow<'a, str> {
        match (error, error.budget_breach()) {
            (_, Some(BudgetBreach::Depth { .. })) => format!("this is nested over {MAX_DEPTH} deep").into(),
            (_, Some(BudgetBreach::Nodes { .. })) => format!("the file has over {MAX_VALUES} values").into(),
            (Error::Unexpected { expected: "sequence start", .. }, _) => {
                "expected a list, in [ ] or with dashes".into()
            }
            (Error::Unexpected { expected: "mapping start", .. }, _) => {
                "expected `key: value`, with a plain space after the colon".into()
            }
            (Error::Unexpected { expected: "string scalar", .. }, _) => "expected a single value".into(),
            (Error::InvalidScalar { ty: "floating point", .. }, _) => {
                "expected a number such as 0.25, with no unit".into()
            }
            (Error::InvalidScalar { ty: "boolean", .. }, _) => "expected true or false".into(),
            (Error::InvalidScalar { ty: "u16", .. }, _) => "expected a whole number from 0 to 65535".into(),
            (Error::InvalidScalar { ty: "u32" | "u64" | "usize", .. }, _) => "expected a whole number from 0 up".into(),
            (Error::NullIntoString { .. }, _) => "a value is missing".into(),
            _ => UserMessageFormatter.format_message(error),
        }
    }
}

/// An entry of a file, for checks that need more than the entry itself.
#[derive(Deserialize)]
#[serde(from = "Spanned<T>")]
pub struct Lined<T> {
    /// Where it is.
    pub line: u64,
    /// What it says.
    pub value: T,
}

impl<T> Lined<T> {
    /// Runs `check` on the entry, and puts its line before what that finds.
    pub fn check<U>(self, check: impl FnOnce(T) -> Result<U, String>) -> Result<U, String> {
        check(self.value).map_err(|cause| format!("line {}: {cause}", self.line))
    }
}

impl<T> From<Spanned<T>> for Lined<T> {
    fn from(entry: Spanned<T>) -> Self {
        Self { line: entry.referenced.line(), value: entry.value }
    }
}

impl<T: JsonSchema> JsonSchema for Lined<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        generator.subschema_for::<T>()
    }
}

/// Defines a number type that a file can only fill with values in a range.
macro_rules! ranged {
    ($name:ident, $least:literal, $most:literal, $expected:literal) => {
        #[doc = concat!("A number ", $expected, ".")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
        pub struct $name(#[schemars(range(min = $least, max = $most))] pub f64);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                number_in(deserializer, $least..=$most, $expected).map(Self)
            }
        }

        impl $name {
            /// The largest that it can be.
            pub const MOST: f64 = $most;
        }
    };
}

ranged!(Real, -1e5, 1e5, "from -100000 to 100000");
ranged!(Positive, 1e-4, 1e7, "above zero (0.0001 to 10000000)");
ranged!(NonNegative, 0.0, 1e7, "from 0 to 10000000");
ranged!(Angle, -10.0, 10.0, "in radians, from -10 to 10");
ranged!(Fraction, 0.0, 1.0, "from 0 to 1");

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
