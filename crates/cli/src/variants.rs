use std::path::Path;

use swarm_sim::scenario::Setting;

/// More combinations than this are a slip.
const MOST_COMBINATIONS: usize = 10_000;

/// The option that turns one scenario into several.
#[derive(clap::Args)]
pub struct Variants {
    /// Change a key of the scenario; several values, as in avoidance=vo,rvo, give a run for each
    #[arg(long, value_name = "KEY=VALUES", value_parser = Choices::parse)]
    set: Vec<Choices>,
}

#[derive(Clone)]
struct Choices(Vec<Setting>);

impl Choices {
    fn parse(text: &str) -> Result<Self, String> {
        Setting::parse_choices(text).map(Self)
    }
}

impl Variants {
    /// Every way to take one value of each key.
    pub fn combinations(&self) -> anyhow::Result<Vec<Vec<Setting>>> {
        self.set.iter().try_fold(vec![Vec::new()], |so_far, Choices(choices)| {
            let count = so_far.len() * choices.len();
            anyhow::ensure!(
                (1..=MOST_COMBINATIONS).contains(&count),
                "--set must give 1 to {MOST_COMBINATIONS} combinations"
            );
            let extended = |settings: &Vec<Setting>| {
                choices.iter().map(|choice| [settings.clone(), vec![choice.clone()]].concat()).collect::<Vec<_>>()
            };
            Ok(so_far.iter().flat_map(extended).collect())
        })
    }

    /// Names one run among others: the scenario, and those of its `settings` that vary.
    pub fn label(&self, scenario: &Path, settings: &[Setting]) -> String {
        let varied = settings.iter().zip(&self.set).filter(|(_, Choices(choices))| choices.len() > 1);
        varied.fold(scenario.display().to_string(), |label, (setting, _)| format!("{label} {setting}"))
    }
}
