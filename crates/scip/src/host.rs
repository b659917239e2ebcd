use std::collections::VecDeque;
use std::f64::consts::PI;

use crate::clock::TimerSync;
use crate::{BIT_RATES, Error, Framer, Reply, Specs};

/// How long a scanner may take to answer, beside the time on the wire, s.
const PATIENCE: f64 = 1.0;
/// A scanner that checks itself says so, and then pauses for up to 10 s.
const SELF_CHECK: f64 = 12.0;
/// Bits on the wire for a whole scan of a URG-04LX, which may come before any answer.
const SCAN_BITS: f64 = 21_370.0;

/// What a host asks of a scanner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The rate that the serial port is open at, and that the scanner is brought to; `None` on a network.
    pub bit_rate: Option<u32>,
    /// Beams before this angle are left out, rad.
    pub angle_min: f64,
    /// Beams after this angle are left out, rad.
    pub angle_max: f64,
    /// Steps that make one reading, from 1 to 99.
    pub cluster: u32,
    /// Turns left out after each sweep, from 0 to 9.
    pub skip: u32,
    /// More damaged scans in a row end the connection.
    pub error_limit: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { bit_rate: None, angle_min: -PI, angle_max: PI, cluster: 1, skip: 0, error_limit: 4 }
    }
}

/// Who a scanner says that it is. A field whose line was damaged is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    /// Its model.
    pub product: String,
    /// Its firmware's version.
    pub firmware: String,
    /// Its serial number.
    pub serial: String,
}

/// One sweep, with the fields of `sensor_msgs/LaserScan`.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    /// When the first reading was taken, on the host's clock.
    pub time: f64,
    /// The first reading's angle, rad.
    pub angle_min: f32,
    /// From one reading to the next, rad.
    pub angle_increment: f32,
    /// From one reading to the next, s.
    pub time_increment: f32,
    /// From one sweep to the next, s.
    pub scan_time: f32,
    /// m.
    pub range_min: f32,
    /// m.
    pub range_max: f32,
    /// Metres, as in REP 117.
    pub ranges: Vec<f32>,
}

/// What a [`Host`] asks for or has found. Act on them in order.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Write these bytes.
    Send(Vec<u8>),
    /// Set the serial port to this rate.
    SetBitRate(u32),
    /// The scanner has agreed to stream.
    Started(Identity),
    /// A good scan.
    Sweep(Sweep),
    /// A damaged scan was dropped.
    Dropped(Error),
    /// The scanner has paused to check itself.
    SelfCheck,
    /// The connection is of no more use. Start again with a new host.
    Failed(Error),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    /// Ending any stream. The answer to `QT` also tells the scanner's state.
    Quieting,
    /// Leaving SCIP 1.1 or clock mode.
    Switching,
    SettingRate,
    Identifying,
    Measuring,
    Streaming(Window),
    Over,
}

/// The steps that were asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Window {
    specs: Specs,
    first: u32,
    last: u32,
}

/// The computer's side of one connection.
#[derive(Clone, Debug)]
pub struct Host {
    settings: Settings,
    stage: Stage,
    /// The command whose answer is awaited.
    command: String,
    deadline: f64,
    bit_rate: Option<u32>,
    untried_rates: VecDeque<Option<u32>>,
    has_switched: bool,
    identity: Identity,
    errors: u32,
    framer: Framer,
    timer: TimerSync,
    events: VecDeque<Event>,
}

impl Host {
    /// Ends the stream and puts the laser out. Send it before closing the connection.
    pub const QUIT: &[u8] = b"QT\n";

    /// A host on a connection that has just opened.
    pub fn new(settings: Settings, now: f64) -> Self {
        // The first rate gets a second try, since a half-written command in the scanner swallows the first.
        let others =
            BIT_RATES.map(Some).into_iter().filter(|&rate| settings.bit_rate.is_some() && rate != settings.bit_rate);
        let mut host = Self {
            settings,
            stage: Stage::Quieting,
            command: String::new(),
            deadline: now,
            bit_rate: settings.bit_rate,
            untried_rates: std::iter::once(settings.bit_rate).chain(others).collect(),
            has_switched: false,
            identity: Identity::default(),
            errors: 0,
            framer: Framer::default(),
            timer: TimerSync::default(),
            events: VecDeque::new(),
        };
        host.ask(now, Stage::Quieting, "QT");
        host
    }

    /// The next thing to act on.
    pub fn poll(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// When to call [`Host::advance`], if nothing arrives before.
    pub fn deadline(&self) -> f64 {
        self.deadline
    }

    /// Takes in the time, and any bytes that have arrived.
    pub fn advance(&mut self, now: f64, bytes: &[u8]) {
        let outcome = self.framer.push(bytes).iter().try_for_each(|reply| self.hear(now, reply));
        if let Err(error) = outcome.and_then(|()| if now < self.deadline { Ok(()) } else { self.time_out(now) }) {
            self.stage = Stage::Over;
            self.events.push_back(Event::Failed(error));
        }
    }

    fn ask(&mut self, now: f64, stage: Stage, command: &str) {
        (self.stage, self.command) = (stage, command.to_owned());
        self.events.push_back(Event::Send(format!("{command}\n").into_bytes()));
        self.wait(now, 0.0);
    }

    fn wait(&mut self, now: f64, longer: f64) {
        self.deadline = now + PATIENCE + self.bit_rate.map_or(0.0, |rate| SCAN_BITS / f64::from(rate)) + longer;
    }

    fn set_bit_rate(&mut self, rate: Option<u32>) {
        if rate != self.bit_rate {
            self.bit_rate = rate;
            self.events.extend(rate.map(Event::SetBitRate));
        }
    }

    fn time_out(&mut self, now: f64) -> Result<(), Error> {
        match self.stage {
            Stage::Quieting => {
                let rate = self.untried_rates.pop_front().ok_or(Error::Mute)?;
                self.set_bit_rate(rate);
                // What came at the wrong rate is noise.
                self.framer = Framer::default();
                self.ask(now, Stage::Quieting, "QT");
                Ok(())
            }
            Stage::Streaming(_) => Err(Error::Silent),
            Stage::Over => Ok(()),
            _ => Err(Error::NoAnswer(self.command.clone())),
        }
    }

    fn hear(&mut self, now: f64, reply: &Reply) -> Result<(), Error> {
        match self.stage {
            Stage::Over => {}
            Stage::Quieting => return self.hear_state(now, reply),
            // The rest of a stream, or of a reply with a stray empty line in it.
            _ if reply.echo() != self.command.as_bytes() => {}
            Stage::Switching => self.ask(now, Stage::Quieting, "QT"),
            Stage::SettingRate => {
                // Any other status leaves the scanner at the rate that works.
                if matches!(reply.status(), Ok("00" | "03")) {
                    self.set_bit_rate(self.settings.bit_rate);
                }
                self.ask(now, Stage::Identifying, "VV");
            }
            Stage::Identifying => {
                let [product, firmware, serial] =
                    ["PROD", "FIRM", "SERI"].map(|key| reply.field(key).unwrap_or_default().to_owned());
                self.identity = Identity { product, firmware, serial };
                self.ask(now, Stage::Measuring, "PP");
            }
            Stage::Measuring => return self.start_stream(now, Specs::parse(reply)?),
            Stage::Streaming(window) => return self.hear_stream(now, reply, window),
        }
        Ok(())
    }

    fn hear_state(&mut self, now: f64, reply: &Reply) -> Result<(), Error> {
        // From the end, since the stump of a scan may come first.
        let mut lines = reply.lines().rev();
        let (Some(status), Some([before @ .., b'Q', b'T'])) = (lines.next(), lines.next()) else { return Ok(()) };
        if before.contains(&b';') {
            // It became the tag of a half-written command.
            return Ok(());
        }
        match (status, std::mem::replace(&mut self.has_switched, true)) {
            (b"00P", _) => match self.settings.bit_rate.filter(|&wanted| Some(wanted) != self.bit_rate) {
                Some(wanted) => self.ask(now, Stage::SettingRate, &format!("SS{wanted:06}")),
                None => self.ask(now, Stage::Identifying, "VV"),
            },
            ([_], false) => self.ask(now, Stage::Switching, "SCIP2.0"),
            ([_], true) => return Err(Error::OldFirmware),
            (_, false) => self.ask(now, Stage::Switching, "TM2"),
            (_, true) => return Err(Error::Refused("QT".into(), status.escape_ascii().to_string())),
        }
        Ok(())
    }

    fn start_stream(&mut self, now: f64, specs: Specs) -> Result<(), Error> {
        let Settings { angle_min, angle_max, cluster, skip, .. } = self.settings;
        let step_at = |angle: f64| (angle / specs.step_angle() + f64::from(specs.front_step)).round() as u32;
        let (first, last) = (step_at(angle_min).max(specs.first_step), step_at(angle_max).min(specs.last_step));
        if first > last {
            return Err(Error::NoBeams);
        }
        let command = format!("MD{first:04}{last:04}{cluster:02}{skip}00");
        self.ask(now, Stage::Streaming(Window { specs, first, last }), &command);
        Ok(())
    }

    fn hear_stream(&mut self, now: f64, reply: &Reply, window: Window) -> Result<(), Error> {
        // A motor that has only just been started takes a few turns.
        let gap = window.specs.period() * f64::from(self.settings.skip + 3);
        let scan = match reply.status() {
            Ok("99") => self.sweep(now, reply, window),
            Err(error) => Err(error),
            Ok(status) => {
                match status.parse() {
                    Ok(0) => self.events.push_back(Event::Started(self.identity.clone())),
                    Ok(21..=49) => self.events.push_back(Event::SelfCheck),
                    Ok(50..=97) => return Err(Error::Hardware(status.into())),
                    Ok(98) => {}
                    _ => return Err(Error::Refused(self.command.clone(), status.into())),
                }
                self.wait(now, if matches!(status, "00" | "98") { gap } else { SELF_CHECK });
                return Ok(());
            }
        };
        self.errors = if scan.is_ok() { 0 } else { self.errors + 1 };
        self.events.push_back(scan.map_or_else(Event::Dropped, Event::Sweep));
        self.wait(now, gap);
        if self.errors > self.settings.error_limit { Err(Error::TooManyErrors) } else { Ok(()) }
    }

    fn sweep(&mut self, now: f64, reply: &Reply, Window { specs, first, last }: Window) -> Result<Sweep, Error> {
        let measurement = reply.measurement()?;
        let cluster = self.settings.cluster.max(1);
        if measurement.values.len() != (last - first + 1).div_ceil(cluster) as usize {
            return Err(Error::Malformed("the wrong number of readings"));
        }
        // The stamp is of step 0, and nothing arrives before the last step has been measured.
        let step_zero = self.timer.host_time(measurement.timestamp, now - f64::from(last) * specs.step_time());
        let middle_of_first = f64::from(first) + f64::from(cluster - 1) / 2.0;
        Ok(Sweep {
            time: step_zero + middle_of_first * specs.step_time(),
            angle_min: specs.angle(middle_of_first) as f32,
            angle_increment: (specs.step_angle() * f64::from(cluster)) as f32,
            time_increment: (specs.step_time() * f64::from(cluster)) as f32,
            scan_time: (specs.period() * f64::from(self.settings.skip + 1)) as f32,
            range_min: specs.min_distance as f32 / 1000.0,
            range_max: specs.max_distance as f32 / 1000.0,
            ranges: measurement.values.iter().map(|&value| specs.metres(value)).collect(),
        })
    }
}
