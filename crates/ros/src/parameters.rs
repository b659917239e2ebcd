//! Parameters that are read once, at the start.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use rclrs::{Node, ParameterValue};

use crate::host;

/// Declares a node's read-only parameters. Each name can be declared once.
///
/// In a process that serves several robots, `r0.radius` overrides `radius` for the robot `r0`.
pub trait Parameters {
    /// The value, if the user gave one.
    fn optional<T: Parameter>(&self, name: &str, description: &str) -> Result<Option<T>>;

    /// The user's value, or else `default`.
    fn parameter<T: Parameter>(&self, name: &str, default: T, description: &str) -> Result<T>;

    /// A real number above zero.
    fn positive(&self, name: &str, default: f64, description: &str) -> Result<f64> {
        let value = self.parameter(name, default, description)?;
        ensure!(value > 0.0, "parameter {name} must be above zero, not {value}");
        Ok(value)
    }
}

impl Parameters for Node {
    fn optional<T: Parameter>(&self, name: &str, description: &str) -> Result<Option<T>> {
        given(self, name)?.map(|value| declare(self, name, value, description)).transpose()
    }

    fn parameter<T: Parameter>(&self, name: &str, default: T, description: &str) -> Result<T> {
        declare(self, name, given(self, name)?.unwrap_or(default.into_value()), description)
    }
}

fn given(node: &Node, name: &str) -> Result<Option<ParameterValue>> {
    let find = |name: &str| node.declare_parameter(name).optional().map(|parameter| parameter.get());
    Ok(find(&format!("{}.{name}", host::robot_name(node)))?.or(find(name)?))
}

fn declare<T: Parameter>(node: &Node, name: &str, value: ParameterValue, description: &str) -> Result<T> {
    let declared = node.declare_parameter(name).default(value.clone()).ignore_override().description(description);
    let declared = declared.read_only().with_context(|| format!("parameter {name}"))?;
    // Dropping it would hide it from `ros2 param`.
    std::mem::forget(declared);
    T::from_value(&value).ok_or_else(|| anyhow!("parameter {name} must be {}, not {value:?}", T::KIND))
}

/// A type that a parameter can have. Unlike in rclrs, a whole number will do for a real one.
pub trait Parameter: Sized {
    /// The type, in the words of an error message.
    const KIND: &str;
    /// `None` if the value is of another type.
    fn from_value(value: &ParameterValue) -> Option<Self>;
    /// The same value, for rclrs.
    fn into_value(self) -> ParameterValue;
}

macro_rules! parameter {
    ($type:ty, $kind:literal, |$this:ident| $into:expr, $($pattern:pat $(if $guard:expr)? => $from:expr),+) => {
        impl Parameter for $type {
            const KIND: &str = $kind;

            fn from_value(value: &ParameterValue) -> Option<Self> {
                use ParameterValue::*;
                match value {
                    $($pattern $(if $guard)? => Some($from),)+
                    _ => None,
                }
            }

            fn into_value(self) -> ParameterValue {
                let $this = self;
                $into.into()
            }
        }
    };
}

parameter!(bool, "true or false", |flag| flag, Bool(flag) => *flag);
parameter!(i64, "a whole number", |number| number, Integer(number) => *number);
parameter!(f64, "a finite number", |number| number,
    Double(number) if number.is_finite() => *number,
    Integer(number) => *number as f64);
parameter!(String, "text", |text| Arc::<str>::from(text), String(text) => text.to_string());
parameter!(Vec<f64>, "a list of finite numbers", |numbers| Arc::<[f64]>::from(numbers),
    DoubleArray(numbers) if numbers.iter().all(|number| number.is_finite()) => numbers.to_vec(),
    IntegerArray(numbers) => numbers.iter().map(|&number| number as f64).collect());
parameter!(Vec<String>, "a list of texts", |texts| texts.into_iter().map(Arc::from).collect::<Arc<[Arc<str>]>>(),
    StringArray(texts) => texts.iter().map(ToString::to_string).collect());
