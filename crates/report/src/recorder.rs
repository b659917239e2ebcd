//! Watches a run, and thins what it has kept whenever that outgrows its budget.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;

use swarm_avoid::Neighbour;
use swarm_protocol::{Member, PERIOD, Status};
use swarm_scan::Mesh;
use swarm_sim::{Summary, View, World};
use swarm_world::{Bounds, Buckets, Color, Floor, Mark, Pose, Segment, Shape, Vec2};

use crate::glimpse::{Glimpse, HORIZON, ScanStyle};
use crate::{Points, Run, Scenery, Series, Span, Track};

/// Bodies times frames.
const MOST_SAMPLES: usize = 800_000;
const MOST_MARKS: usize = 60_000;
/// Text of glimpses; a byte of it costs about 0.7 bytes of page.
const MOST_GLIMPSE_BYTES: usize = 18 << 20;
/// Glimpses cost more time than the run itself, so only this much of them is taken more often than `USUAL_STRIDE`.
const MOST_DENSE_BYTES: usize = 200 << 10;
const USUAL_STRIDE: u64 = 8;
/// Wider gaps are not measured, m.
const WIDEST_CLEARANCE: f64 = 1.0;

/// Paul Tol's muted scheme, which colour-blind readers can tell apart.
const ROBOT_COLORS: [u32; 9] =
    [0x332288, 0xCC6677, 0x117733, 0xDDCC77, 0x88CCEE, 0x882255, 0x44AA99, 0x999933, 0xAA4499];
const PERSON_COLOR: Color = [120, 120, 120, 255];
const CONTACT_COLOR: Color = [255, 0, 0, 110];

#[derive(Clone, Copy)]
struct Sample {
    pose: Pose,
    speed: f64,
    clearance: f64,
    status: usize,
}

#[derive(Clone, Copy)]
struct Body {
    index: usize,
    pose: Pose,
    speed: f64,
    radius: f64,
}

/// Makes a [`Run`] of what it is shown.
pub struct Recorder {
    floor: Arc<Floor>,
    roster: Vec<Member>,
    /// The periods that have been seen. Those that a stride divides are kept.
    periods: u64,
    frame_stride: u64,
    glimpse_stride: u64,
    times: Vec<f64>,
    /// For each frame, a sample of each body.
    frames: Vec<Vec<Sample>>,
    glimpses: Vec<Vec<Glimpse>>,
    glimpse_bytes: usize,
    statuses: BTreeMap<String, usize>,
    /// What each body did last, and that status's index. `None` is dead.
    latest_statuses: Vec<Option<(Option<Status>, usize)>>,
    ended: Vec<Span>,
    showing: Vec<Span>,
    contacts: Vec<Span>,
    mesh: Mesh,
}

impl Recorder {
    /// A recorder that has seen nothing yet.
    pub fn new(world: &World) -> Self {
        let scenario = world.scenario();
        Self {
            floor: scenario.true_floor(),
            roster: scenario.roster(),
            periods: 0,
            frame_stride: 1,
            glimpse_stride: 1,
            times: Vec::new(),
            frames: Vec::new(),
            glimpses: Vec::new(),
            glimpse_bytes: 0,
            statuses: BTreeMap::from([("walks its path".into(), 0)]),
            latest_statuses: vec![None; scenario.robots.len()],
            ended: Vec::new(),
            showing: Vec::new(),
            contacts: Vec::new(),
            mesh: Mesh::default(),
        }
    }

    /// Looks at the run. Call it at time zero and after each step; it keeps a frame a period at most.
    pub fn observe(&mut self, view: &dyn View) {
        let world = view.world();
        for contact in &world.contacts()[self.contacts.len()..] {
            let radius = 1.3 * self.roster[contact.robot].model.radius;
            let shape = Shape::Disc { centre: world.pose(contact.robot).position, radius };
            self.contacts.push(Span { mark: Mark { shape, color: CONTACT_COLOR }, from: contact.time, until: None });
        }
        if world.time() + 1e-6 < self.periods as f64 * PERIOD {
            return;
        }
        if self.periods.is_multiple_of(self.frame_stride) {
            self.keep_frame(view, self.periods.is_multiple_of(self.glimpse_stride));
            self.thin();
        }
        self.periods += 1;
    }

    /// The run, which ends with `view` as it is now.
    pub fn finish(mut self, view: &dyn View, summary: &Summary) -> Run {
        let scenario = view.world().scenario();
        if self.times.last() != Some(&view.world().time()) {
            self.keep_frame(view, false);
        }
        let mut glimpses: Vec<_> = std::mem::take(&mut self.glimpses).into_iter().map(Vec::into_iter).collect();
        let robots = scenario.robots.iter().enumerate().map(|(index, robot)| {
            let [_, red, green, blue] = ROBOT_COLORS[index % ROBOT_COLORS.len()].to_be_bytes();
            Track {
                color: [red, green, blue, 255],
                goals: Points::new(&robot.goals.iter().map(|goal| goal.position).collect::<Vec<_>>()),
                glimpses: glimpses.iter_mut().filter_map(Iterator::next).collect(),
                ..self.track(index, robot.name.clone(), robot.model.radius, robot.model.max_speed)
            }
        });
        let people = scenario.people.iter().zip(1..).map(|(person, number)| {
            self.track(scenario.robots.len() + number - 1, format!("person {number}"), person.radius, person.speed)
        });
        let tracks: Vec<Track> = robots.chain(people).collect();

        let marks: Vec<Span> = [self.ended, self.showing, self.contacts].concat();
        let places = tracks.iter().flat_map(|track| {
            let places = [track.positions.to_vec(), track.goals.to_vec()].concat();
            Bounds::of(places).map(|bounds| bounds.grown(2.0 * track.radius))
        });
        let marked = marks.iter().filter_map(|span| match &span.mark.shape {
            Shape::Disc { centre, radius } => Some(Bounds::around(*centre, *radius)),
            Shape::Polygon { points } | Shape::Line { points } => Bounds::of(points.iter().copied()),
            Shape::Label { at, .. } => Some(Bounds::around(*at, 0.0)),
        });
        let bounds = places.chain(marked).chain(self.floor.wall_bounds()).reduce(Bounds::union);
        let mut statuses: Vec<_> = self.statuses.into_iter().collect();
        statuses.sort_by_key(|status| status.1);
        Run {
            title: scenario.title.clone(),
            verdict: summary.to_string().strip_prefix(&format!("{}: ", summary.title)).unwrap_or_default().into(),
            avoidance: scenario.avoidance,
            bounds: bounds.map_or([Vec2::ZERO, Vec2::ONE], |bounds| [bounds.min, bounds.max]),
            scenery: Scenery::new(&scenario.floor, &scenario.unmapped, view.roadmap().as_deref()),
            times: Series::of_thousandths(self.times),
            tracks,
            statuses: statuses.into_iter().map(|status| status.0).collect(),
            marks,
            glimpse_stride: (self.glimpse_stride / self.frame_stride) as usize,
            scan_style: ScanStyle::of_simulated_scanner(),
        }
    }

    fn track(&self, body: usize, name: String, radius: f64, max_speed: f64) -> Track {
        let samples = || self.frames.iter().map(|frame| frame[body]);
        let footprint = self.roster.get(body).and_then(|robot| robot.model.footprint.as_deref());
        let circle: Vec<_> = (0..32).map(|corner| Vec2::from_angle(TAU * f64::from(corner) / 32.0) * radius).collect();
        Track {
            name,
            color: PERSON_COLOR,
            outline: Points::new(footprint.map_or(&circle, |footprint| footprint.corners())),
            radius,
            core: footprint.map_or((Vec2::ZERO, radius), |footprint| footprint.core()),
            max_speed,
            goals: Points::default(),
            positions: Points::new(&samples().map(|sample| sample.pose.position).collect::<Vec<_>>()),
            yaws: Series::of_thousandths(samples().map(|sample| sample.pose.yaw)),
            speeds: Series::of_thousandths(samples().map(|sample| sample.speed)),
            clearances: Series::of_thousandths(samples().map(|sample| sample.clearance)),
            statuses: samples().map(|sample| sample.status as i64).collect(),
            glimpses: Vec::new(),
        }
    }

    fn gap(&self, a: &Body, b: &Body) -> f64 {
        let to_person = |robot: &Member, pose: Pose, person: &Body| {
            robot.model.gap(pose, &Segment::new(person.pose.position, person.pose.position)) - person.radius
        };
        match (self.roster.get(a.index), self.roster.get(b.index)) {
            (Some(ours), Some(theirs)) => ours.model.gap_between(a.pose, &theirs.model, b.pose, WIDEST_CLEARANCE),
            (Some(robot), None) => to_person(robot, a.pose, b),
            (None, Some(robot)) => to_person(robot, b.pose, a),
            (None, None) => a.pose.position.distance(b.pose.position) - a.radius - b.radius,
        }
    }

    fn keep_frame(&mut self, view: &dyn View, with_glimpses: bool) {
        let bodies = bodies(view.world());
        let widest = bodies.iter().map(|body| body.radius).fold(0.0, f64::max);
        let index = Buckets::new(&bodies, WIDEST_CLEARANCE, |body| body.pose.position);
        let near = |body: Body, gap: f64| {
            let around = Bounds::around(body.pose.position, body.radius + gap + widest);
            index.near(around).filter(move |other| other.index != body.index)
        };
        let sample = |&body: &Body| {
            let Body { pose, speed, radius, .. } = body;
            let gap = |other: &Body| self.gap(&body, other);
            let to_bodies = near(body, WIDEST_CLEARANCE).map(gap).fold(WIDEST_CLEARANCE, f64::min);
            let walls = self.floor.walls_near(Bounds::around(pose.position, radius + to_bodies.max(0.0)));
            let to_wall =
                |wall| self.roster.get(body.index).map_or(WIDEST_CLEARANCE, |robot| robot.model.gap(pose, wall));
            let clearance = walls.map(to_wall).fold(to_bodies, f64::min);
            Sample { pose, speed, clearance, status: self.status(view, body.index) }
        };
        let frame = bodies.iter().map(sample).collect();
        self.frames.push(frame);
        self.times.push(view.world().time());
        self.show(view.world().time(), view.marks());

        if with_glimpses {
            let robots = self.roster.len();
            let glimpse = |(&body, member): (&Body, &Member)| {
                let neighbours = near(body, 2.5 * member.model.max_speed * HORIZON).map(|other| {
                    (
                        other.index,
                        Neighbour {
                            position: other.pose.position,
                            velocity: other.pose.heading() * other.speed,
                            radius: other.radius,
                            share: if other.index < robots && other.speed != 0.0 { 0.5 } else { 1.0 },
                        },
                    )
                });
                Glimpse::new(view, body.index, &mut neighbours.collect::<Vec<_>>(), &mut self.mesh)
            };
            let glimpses: Vec<_> = bodies.iter().zip(&self.roster).map(glimpse).collect();
            self.glimpse_bytes += glimpses.iter().map(Glimpse::bytes).sum::<usize>();
            self.glimpses.push(glimpses);
        }
    }

    fn status(&mut self, view: &dyn View, body: usize) -> usize {
        let Some(latest) = self.latest_statuses.get_mut(body) else { return 0 };
        let status = view.world().is_alive(body).then(|| view.status(body));
        if let Some((_, index)) = latest.filter(|latest| latest.0 == status) {
            return index;
        }
        let (words, next) = (status.map_or("dead".into(), |status| status.describe(&self.roster)), self.statuses.len());
        latest.insert((status, *self.statuses.entry(words).or_insert(next))).1
    }

    fn show(&mut self, time: f64, marks: Vec<Mark>) {
        let mut before = std::collections::VecDeque::from(std::mem::take(&mut self.showing));
        for mark in marks {
            let kept = before.iter().position(|span| span.mark == mark).and_then(|index| before.remove(index));
            self.showing.push(kept.unwrap_or(Span { mark, from: time, until: None }));
        }
        self.ended.extend(before.into_iter().map(|span| Span { until: Some(time), ..span }));
    }

    fn thin(&mut self) {
        if self.frames.len() * self.frames[0].len() > MOST_SAMPLES || self.ended.len() > MOST_MARKS {
            self.frame_stride *= 2;
            halve(&mut self.frames);
            halve(&mut self.times);
            let first_from = |time: f64| self.times.get(self.times.partition_point(|frame| *frame < time));
            self.ended.retain(|span| first_from(span.from).is_some_and(|&time| span.covers(time)));
        }
        let budget = if self.glimpse_stride < USUAL_STRIDE { MOST_DENSE_BYTES } else { MOST_GLIMPSE_BYTES };
        if self.glimpse_bytes > budget || self.glimpse_stride < self.frame_stride {
            self.glimpse_stride *= 2;
            halve(&mut self.glimpses);
            self.glimpse_bytes = self.glimpses.iter().flatten().map(Glimpse::bytes).sum();
        }
    }
}

/// Keeps the first item, the third, and so on.
fn halve<T>(items: &mut Vec<T>) {
    *items = std::mem::take(items).into_iter().step_by(2).collect();
}

/// The robots, and then the people.
fn bodies(world: &World) -> Vec<Body> {
    let (scenario, time) = (world.scenario(), world.time());
    let robots = scenario.robots.iter().enumerate();
    let robots = robots.map(|(index, robot)| (world.pose(index), world.twist(index).linear, robot.model.radius));
    let people = scenario.people.iter().map(|person| {
        let (position, velocity) = (person.position(time), person.velocity(time));
        (Pose { position, yaw: velocity.to_angle() }, velocity.length(), person.radius)
    });
    robots.chain(people).zip(0..).map(|((pose, speed, radius), index)| Body { index, pose, speed, radius }).collect()
}
