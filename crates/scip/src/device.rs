use crate::clock::TIMER_MASK;
use crate::{BIT_RATES, Specs, wire};

const SPECS: Specs = Specs::URG_04LX;
const MODEL: &str = "URG-04LX(Hokuyo Automatic Co.,Ltd.)";
/// Steps up to this one may be asked for, though the outer ones measure nothing.
const LAST_STEP: usize = 768;
/// The error code of a step that cannot be measured.
const UNMEASURABLE: u32 = 19;
/// Longer than any command with its tag.
const MAX_COMMAND_BYTES: usize = 64;

/// A reply's status and payload.
type Answer = (&'static str, Vec<u8>);

/// A request for scans.
#[derive(Clone, Debug)]
struct Request {
    /// The command, to echo.
    line: Vec<u8>,
    /// Characters in each value.
    width: usize,
    first: usize,
    last: usize,
    cluster: usize,
    skip: usize,
    /// Scans still to send; zero for no end.
    remaining: usize,
    turns_to_wait: usize,
}

impl Request {
    /// Reads `GD`, `GS`, `MD` or `MS`. The error is the status to answer with.
    fn parse(command: &[u8], line: &[u8]) -> Result<Self, &'static str> {
        let is_stream = command[0] == b'M';
        if command.len() != if is_stream { 15 } else { 12 } {
            return Err("0C");
        }
        let number =
            |from: usize, to: usize, status| command.get(from..to).map_or(Ok(0), |text| decimal(text).ok_or(status));
        let request = Self {
            line: line.to_vec(),
            width: if command[1] == b'S' { 2 } else { 3 },
            first: number(2, 6, "01")?,
            last: number(6, 10, "02")?,
            cluster: number(10, 12, "03")?.max(1),
            skip: number(12, 13, "06")?,
            remaining: number(13, 15, "07")?,
            turns_to_wait: 0,
        };
        match request.last {
            last if last > LAST_STEP => Err("04"),
            last if last < request.first => Err("05"),
            _ => Ok(request),
        }
    }
}

/// The scanner's side: answers as a URG-04LX does.
#[derive(Clone, Debug)]
pub struct Device {
    speaks_scip_1: bool,
    is_in_clock_mode: bool,
    is_laser_on: bool,
    bit_rate: u32,
    /// When the timer was zero.
    epoch: f64,
    stream: Option<Request>,
    /// The last turn: its time stamp, and a value for each step.
    turn: (u32, Vec<u32>),
    line: Vec<u8>,
}

impl Device {
    /// A scanner that was powered on at `now`. Like one from the factory, it starts in SCIP 1.1.
    pub fn new(now: f64) -> Self {
        Self {
            speaks_scip_1: true,
            is_in_clock_mode: false,
            is_laser_on: false,
            bit_rate: BIT_RATES[0],
            epoch: now,
            stream: None,
            turn: (0, vec![UNMEASURABLE; LAST_STEP + 1]),
            line: Vec::new(),
        }
    }

    /// Whether the laser is lit.
    pub fn is_laser_on(&self) -> bool {
        self.is_laser_on
    }

    /// The rate of its RS-232 port, bit/s.
    pub fn bit_rate(&self) -> u32 {
        self.bit_rate
    }

    /// Takes in bytes from the host, and gives the replies.
    pub fn receive(&mut self, now: f64, bytes: &[u8]) -> Vec<u8> {
        let mut output = Vec::new();
        for &byte in bytes {
            if !matches!(byte, b'\n' | b'\r') {
                self.line.extend((self.line.len() < MAX_COMMAND_BYTES).then_some(byte));
            } else if !self.line.is_empty() {
                let line = std::mem::take(&mut self.line);
                output.extend(self.reply(now, &line));
            }
        }
        output
    }

    /// Takes in the sweep that ends at `now`, and gives what the scanner sends of it.
    ///
    /// `ranges` are metres, as in REP 117, from step 44 on.
    pub fn sweep(&mut self, now: f64, ranges: &[f32]) -> Vec<u8> {
        self.turn.0 = self.timer(now - f64::from(SPECS.last_step) * SPECS.step_time());
        let measuring = &mut self.turn.1[SPECS.first_step as usize..=SPECS.last_step as usize];
        for (beam, value) in measuring.iter_mut().enumerate() {
            let millimetres = ranges.get(beam).map_or(f32::NAN, |range| (range * 1000.0).round());
            *value = match millimetres {
                far if far > SPECS.max_distance as f32 => 0,
                0.0.. => millimetres as u32,
                _ => UNMEASURABLE,
            };
        }

        let Some(mut request) = self.stream.take() else { return Vec::new() };
        if request.turns_to_wait > 0 {
            request.turns_to_wait -= 1;
            self.stream = Some(request);
            return Vec::new();
        }
        let is_last = request.remaining == 1;
        (request.remaining, request.turns_to_wait) = (request.remaining.saturating_sub(1), request.skip);
        request.line[13..15].copy_from_slice(format!("{:02}", request.remaining).as_bytes());
        let output = frame(&request.line, ("99", self.readings(&request)));
        self.is_laser_on = !is_last;
        self.stream = (!is_last).then_some(request);
        output
    }

    fn timer(&self, now: f64) -> u32 {
        ((now - self.epoch) * 1000.0).round() as i64 as u32 & TIMER_MASK
    }

    fn reply(&mut self, now: f64, line: &[u8]) -> Vec<u8> {
        if self.speaks_scip_1 {
            self.speaks_scip_1 = line != b"SCIP2.0";
            return [line, if self.speaks_scip_1 { b"\nE\n\n" } else { b"\n0\n\n" }].concat();
        }
        let mut parts = line.splitn(2, |&byte| byte == b';');
        let (command, tag) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let answer = if tag.len() > 16 { Err("0G") } else { self.obey(now, command, line) };
        frame(line, answer.unwrap_or_else(|status| (status, Vec::new())))
    }

    /// The error is a status with no payload.
    fn obey(&mut self, now: f64, command: &[u8], line: &[u8]) -> Result<Answer, &'static str> {
        let mut payload = Vec::new();
        match command {
            b"TM0" if self.is_in_clock_mode => return Err("02"),
            b"TM0" => (self.is_in_clock_mode, self.is_laser_on, self.stream) = (true, false, None),
            b"TM1" if self.is_in_clock_mode => payload = stamp_line(self.timer(now)),
            b"TM1" => return Err("04"),
            b"TM2" if self.is_in_clock_mode => self.is_in_clock_mode = false,
            b"TM2" => return Err("03"),
            [b'T', b'M', ..] => return Err("01"),
            _ if self.is_in_clock_mode => return Err("0E"),
            b"VV" | b"PP" | b"II" => payload = self.describe(now, command),
            b"BM" if self.is_laser_on => return Err("02"),
            b"BM" => self.is_laser_on = true,
            b"QT" => (self.is_laser_on, self.stream) = (false, None),
            b"RS" => *self = Self { speaks_scip_1: false, ..Self::new(now) },
            // Normal sensitivity and the default motor speed are all that is emulated, and are already set.
            b"HS0" => return Err("02"),
            b"CR00" => return Err("03"),
            [b'S', b'S', rate @ ..] if rate.len() == 6 => match decimal(rate).ok_or("01")? as u32 {
                rate if rate == self.bit_rate => return Err("03"),
                rate if BIT_RATES.contains(&rate) => self.bit_rate = rate,
                _ => return Err("02"),
            },
            [b'G', b'D' | b'S', ..] => {
                let request = Request::parse(command, line)?;
                payload = self.is_laser_on.then(|| self.readings(&request)).ok_or("10")?;
            }
            [b'M', b'D' | b'S', ..] => (self.stream, self.is_laser_on) = (Some(Request::parse(command, line)?), true),
            _ => return Err("0E"),
        }
        Ok(("00", payload))
    }

    fn describe(&self, now: f64, command: &[u8]) -> Vec<u8> {
        let Specs { min_distance, max_distance, steps_per_turn, first_step, last_step, front_step, rpm } = SPECS;
        let text = match command {
            b"VV" => "VEND:Hokuyo Automatic Co.,Ltd.\nPROD:SOKUIKI Sensor URG-04LX\nFIRM:3.1.04(emulated)\n\
                      PROT:SCIP 2.0\nSERI:H0000000"
                .to_owned(),
            b"PP" => format!(
                "MODL:{MODEL}\nDMIN:{min_distance}\nDMAX:{max_distance}\nARES:{steps_per_turn}\nAMIN:{first_step}\n\
                 AMAX:{last_step}\nAFRT:{front_step}\nSCAN:{rpm}"
            ),
            _ => format!(
                "MODL:{MODEL}\nLASR:{}\nSCSP:Initial({rpm}[rpm])\nMESM:CLASSIC\nSBPS:{}[bps]\nTIME:{:06X}\n\
                 STAT:Sensor works well.",
                if self.is_laser_on { "ON" } else { "OFF" },
                self.bit_rate,
                self.timer(now),
            ),
        };
        text.lines().flat_map(|line| line.bytes().chain([b';', wire::checksum(line.as_bytes()), b'\n'])).collect()
    }

    fn readings(&self, request: &Request) -> Vec<u8> {
        let largest = (1 << (6 * request.width)) - 1;
        let data: Vec<u8> = (self.turn.1[request.first..=request.last].chunks(request.cluster))
            // A cluster gives its smallest distance, and an error code only if it has nothing else.
            .filter_map(|cluster| cluster.iter().min_by_key(|&&value| (value < SPECS.min_distance, value)))
            .flat_map(|&value| wire::encode(value.min(largest), request.width))
            .collect();
        stamp_line(self.turn.0).into_iter().chain(data.chunks(64).flat_map(summed_line)).collect()
    }
}

fn decimal(digits: &[u8]) -> Option<usize> {
    digits.iter().try_fold(0, |value, &digit| Some(10 * value + char::from(digit).to_digit(10)? as usize))
}

fn summed_line(body: &[u8]) -> Vec<u8> {
    [body, &[wire::checksum(body), b'\n']].concat()
}

fn stamp_line(timer: u32) -> Vec<u8> {
    summed_line(&wire::encode(timer, 4).collect::<Vec<_>>())
}

fn frame(echo: &[u8], (status, payload): Answer) -> Vec<u8> {
    [echo, b"\n", &summed_line(status.as_bytes()), &payload, b"\n"].concat()
}
