//! The mean of a figure over runs, with its confidence interval.

use std::fmt;

/// The 97.5th percentile of Student's t, for 1 to 9 degrees of freedom.
const STUDENT: [f64; 9] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262];

/// The mean of some runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Half the width of its 95% confidence interval; `None` for a single run.
    pub margin: Option<f64>,
}

impl Estimate {
    /// `None` if there are no `values`.
    pub fn new(values: &[f64]) -> Option<Self> {
        let (count, freedom) = (values.len() as f64, values.len().checked_sub(1)?);
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
        // Past the table, the series of Abramowitz and Stegun 26.7.5 is as exact.
        let series = [2.555, 2.8225, 2.3723, 1.96].iter().fold(0.0, |sum, term| sum / (count - 1.0) + term);
        let student = freedom.checked_sub(1).map(|index| STUDENT.get(index).copied().unwrap_or(series));
        Some(Self { mean, margin: student.map(|student| student * (variance / count).sqrt()) })
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = [100.0, 10.0, 1.0].iter().filter(|&&limit| self.mean.abs() < limit).count();
        write!(formatter, "{:.places$}", self.mean)?;
        self.margin.map_or(Ok(()), |margin| write!(formatter, " ± {margin:.places$}"))
    }
}
