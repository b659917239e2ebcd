use swarm_world::Twist;

/// How often the zero is repeated while the base should stand, since any one message may be lost, s.
const ZERO_PERIOD: f64 = 0.1;

/// The commands that a base takes. All values are finite and not negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BaseLimits {
    /// m/s.
    pub max_speed: f64,
    /// m/s; zero for a base that must not reverse.
    pub max_reverse_speed: f64,
    /// rad/s.
    pub max_turn_rate: f64,
    /// The base cuts both velocities down to multiples of this; zero if it does not.
    pub command_step: f64,
}

impl BaseLimits {
    /// The command within the limits whose effect is nearest to `twist`.
    pub fn fit(&self, twist: Twist) -> Twist {
        let speed_limit = if twist.linear < 0.0 { self.max_reverse_speed } else { self.max_speed };
        Twist {
            linear: self.fit_one(twist.linear, speed_limit),
            angular: self.fit_one(twist.angular, self.max_turn_rate),
        }
    }

    fn fit_one(&self, value: f64, limit: f64) -> f64 {
        let mut size = value.abs();
        let steps = (size / self.command_step).round();
        if steps.is_finite() {
            // A hair over the multiple, or the base would cut 0.29 × 100 = 28.999… down to 28.
            size = steps * self.command_step * (1.0 + 1e-6);
        }
        // Adding zero turns -0.0 into 0.0.
        size.min(limit).copysign(value) + 0.0
    }
}

/// Passes commands on to one base, and sends zeros when they cease or the base is held.
#[derive(Clone, Debug)]
pub struct Relay {
    limits: BaseLimits,
    timeout: f64,
    /// When the last command was passed on, unless a zero has followed.
    passed_at: Option<f64>,
    zeroed_at: Option<f64>,
}

impl Relay {
    /// Lets one command of a 10 Hz stream go missing, and still stops a base within 0.3 s.
    pub const DEFAULT_TIMEOUT: f64 = 0.25;

    /// A relay that stops the base `timeout` after the last command. Its first act is to stop it.
    pub fn new(limits: BaseLimits, timeout: f64) -> Self {
        Self { limits, timeout, passed_at: None, zeroed_at: None }
    }

    /// What to send for `command`. One that is not finite, or comes while the base is `held`, is dropped.
    pub fn command(&mut self, now: f64, command: Twist, held: bool) -> Option<Twist> {
        if held || !command.is_finite() {
            return self.poll(now, held);
        }
        (self.passed_at, self.zeroed_at) = (Some(now), None);
        Some(self.limits.fit(command))
    }

    /// The zero, if one is due. Call this often, and at once when `held` changes.
    pub fn poll(&mut self, now: f64, held: bool) -> Option<Twist> {
        // A clock that went back, as a simulator's does when it restarts, makes nothing recent.
        let is_within = |then: Option<f64>, span: f64| then.is_some_and(|then| (0.0..span).contains(&(now - then)));
        if (!held && is_within(self.passed_at, self.timeout)) || is_within(self.zeroed_at, ZERO_PERIOD) {
            return None;
        }
        (self.passed_at, self.zeroed_at) = (None, Some(now));
        Some(Twist::ZERO)
    }
}
