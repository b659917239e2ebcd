/// The scanner's timer counts milliseconds in 24 bits, and so wraps after 4 h 39 min.
pub const TIMER_MASK: u32 = 0xFF_FFFF;
/// The most that the scanner's crystal can be slower than the host's.
const MAX_DRIFT: f64 = 5e-4;

/// Turns a scanner's time stamps into the host's time.
///
/// Arrival times carry the link's jitter. The scanner's timer does not, so it sets the spacing, and the sweep that
/// arrived soonest sets the offset.
#[derive(Clone, Copy, Debug, Default)]
pub struct TimerSync {
    /// The last time stamp, and its time on the host's clock.
    last: Option<(u32, f64)>,
}

impl TimerSync {
    /// The host's time at `timestamp`, which was no later than `latest`.
    pub fn host_time(&mut self, timestamp: u32, latest: f64) -> f64 {
        let by_timer = self.last.map_or(latest, |(last_stamp, last_time)| {
            // A timer that was reset seems to leap ahead by hours, so `latest` wins.
            let elapsed = f64::from(timestamp.wrapping_sub(last_stamp) & TIMER_MASK) / 1000.0;
            last_time + elapsed * (1.0 + MAX_DRIFT)
        });
        let time = by_timer.min(latest);
        self.last = Some((timestamp, time));
        time
    }
}
