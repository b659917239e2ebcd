use crate::ideal::IdealSimulation;
use crate::{Scenario, Simulation, Summary, View};

/// A run in virtual time, of whichever kind of agent its scenario asks for.
pub trait Host: View {
    /// Runs one period.
    fn step(&mut self);

    /// See [`crate::Score::is_over`].
    fn is_over(&self) -> bool;

    /// The result so far.
    fn summary(&self) -> Summary;
}

impl dyn Host {
    /// Runs to the end, and shows the run to `watch` now and after each step.
    pub fn play<E>(&mut self, mut watch: impl FnMut(&dyn View) -> Result<(), E>) -> Result<Summary, E> {
        watch(self)?;
        while !self.is_over() {
            self.step();
            watch(self)?;
        }
        Ok(self.summary())
    }
}

/// The scenario at time zero.
pub fn start(scenario: &Scenario, seed: u64) -> Box<dyn Host> {
    if scenario.ideal {
        Box::new(IdealSimulation::new(scenario, seed))
    } else {
        Box::new(Simulation::new(scenario, seed))
    }
}

impl Host for Simulation {
    fn step(&mut self) {
        self.step();
    }

    fn is_over(&self) -> bool {
        self.is_over()
    }

    fn summary(&self) -> Summary {
        self.summary()
    }
}
