//! The relay and the fleet stop, in virtual time.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarm_watchdog::{BaseLimits, Relay, StopLatch};
use swarm_world::Twist;

const LIMITS: BaseLimits = BaseLimits { max_speed: 0.3, max_reverse_speed: 0.1, max_turn_rate: 2.0, command_step: 0.0 };
const FORWARD: Twist = Twist { linear: 0.2, angular: 0.1 };

fn driving() -> Relay {
    let mut relay = Relay::new(LIMITS, Relay::DEFAULT_TIMEOUT);
    assert_eq!(relay.poll(9.99, false), Some(Twist::ZERO), "an earlier watchdog may have left the base moving");
    assert_eq!(relay.command(10.0, FORWARD, false), Some(FORWARD));
    relay
}

#[test]
fn zeros_follow_when_commands_cease() {
    let mut relay = driving();
    let sent = [10.1, 10.24, 10.26, 10.3, 10.37].map(|now| relay.poll(now, false));
    assert_eq!(sent, [None, None, Some(Twist::ZERO), None, Some(Twist::ZERO)]);
    assert_eq!(driving().poll(3.0, false), Some(Twist::ZERO));
}

#[test]
fn commands_that_are_not_numbers_keep_nothing_moving() {
    let mut relay = driving();
    assert_eq!(relay.command(10.1, Twist { linear: f64::NAN, angular: 0.0 }, false), None);
    assert_eq!(relay.command(10.26, Twist { linear: 0.1, angular: f64::INFINITY }, false), Some(Twist::ZERO));
}

#[test]
fn a_hold_stops_the_base_at_once_and_no_old_command_follows_it() {
    let mut relay = driving();
    assert_eq!(relay.poll(10.01, true), Some(Twist::ZERO));
    assert_eq!(relay.command(10.02, FORWARD, true), None);
    assert_eq!(relay.poll(10.12, false), Some(Twist::ZERO));
}

#[test]
fn a_base_that_truncates_gets_the_nearest_step() {
    let limits = BaseLimits { command_step: 0.01, ..LIMITS };
    for (wish, hundredths) in [(0.29, 29), (0.008, 1), (0.004, 0), (-0.068, -7), (0.4, 30), (-0.4, -10)] {
        assert_eq!((limits.fit(Twist { linear: wish, angular: 0.0 }).linear * 100.0) as i32, hundredths);
    }
}

#[test]
fn a_resume_releases_only_the_stops_that_it_knew() {
    let mut station = StopLatch::default();
    station.stop(1);
    let mut robot = station.clone();
    let stale = station.clone();
    station.resume();
    robot.stop(2);
    robot.merge(&station);
    assert!(robot.is_stopped());
    assert!(!station.merge(&stale), "a late copy of a released stop changes nothing");
    assert!(!robot.merge(&StopLatch::default()), "nor does a watchdog that lost its memory");
}

#[test]
fn the_thousandth_stop_works_like_the_first() {
    let (mut station, mut robot) = (StopLatch::default(), StopLatch::default());
    for name in (0..1000).rev() {
        station.stop(name);
        assert!(robot.merge(&station) && robot.is_stopped());
        station.resume();
        assert!(!station.merge(&robot));
        assert!(robot.merge(&station) && !robot.is_stopped());
    }
    assert_eq!(robot.released.len(), StopLatch::CAPACITY);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_sent_is_beyond_the_limits(
        linear in proptest::num::f64::ANY, angular in proptest::num::f64::ANY, step in prop_oneof![Just(0.0), 0.0..0.2],
    ) {
        let mut relay = Relay::new(BaseLimits { command_step: step, ..LIMITS }, 0.25);
        let sent = relay.command(0.0, Twist { linear, angular }, false).unwrap();
        prop_assert!((-0.1..=0.3).contains(&sent.linear) && sent.angular.abs() <= 2.0);
    }

    #[test]
    fn no_earlier_message_releases_a_stop(acts in proptest::collection::vec((0..3usize, 0..3, any::<usize>()), 0..300)) {
        let mut copies = vec![StopLatch::default(); 3];
        let mut messages = vec![StopLatch::default()];
        for (name, (who, act, message)) in acts.into_iter().enumerate() {
            match act {
                0 => copies[who].stop(name as u64),
                1 => copies[who].resume(),
                _ => _ = copies[who].merge(&messages[message % messages.len()]),
            }
            messages.push(copies[who].clone());
        }
        let mut operator = StopLatch::default();
        operator.stop(u64::MAX);
        for copy in &mut copies {
            copy.merge(&operator);
            for message in &messages {
                copy.merge(message);
                prop_assert!(copy.is_stopped());
            }
        }
    }
}
