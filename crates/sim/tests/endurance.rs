//! Twenty robots run errands in the office without end, on a poor network.
//!
//! `make endurance` runs a whole day, by setting `SWARM_HOURS`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use swarm_mission::{Job, Request, State};
use swarm_sim::{Scenario, Simulation};
use swarm_world::{Goal, Vec2};

const ROBOTS: usize = 20;
/// A robot alone crosses the office in 80 s. One that has a task for this long is in a jam, s.
const JAM: f64 = 900.0;
/// The run is reported in so many parts.
const PARTS: usize = 8;

/// Counts the bytes in use, which the size of the process would blur.
struct Counting(AtomicUsize);

// SAFETY: every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static HEAP: Counting = Counting(AtomicUsize::new(0));

fn office() -> Scenario {
    let robots = (0..ROBOTS).map(|robot| format!("{{name: r{robot}, start: [{}, 4.5]}}", 0.8 + 0.65 * robot as f64));
    let text = format!(
        "map: ../maps/office.map\ncell_size: 0.25\ntime_limit: 1e7\nrobots: [{}]\nmission: {{}}\n\
         network: {{delay: 0.2, jitter: 0.1, loss: 0.2, repeat: 0.05}}\npose_error: 0.03",
        robots.collect::<Vec<_>>().join(", ")
    );
    Scenario::parse(&text, &Path::new(env!("CARGO_MANIFEST_DIR")).join("../../config/scenarios/test.yaml")).unwrap()
}

/// Gives each robot a new task anywhere in the office as soon as it has done its last.
struct Errands {
    random: Pcg64Mcg,
    /// Each robot's open task, and since when it has had it.
    open: BTreeMap<usize, (u64, f64)>,
}

impl Errands {
    /// Gives how long each task took that has been done since the last call.
    fn hand_out(&mut self, simulation: &mut Simulation) -> Vec<f64> {
        let (now, floor) = (simulation.world().time(), simulation.world().scenario().floor.clone());
        let mut durations = Vec::new();
        for robot in 0..ROBOTS {
            if let Some(&(id, since)) = self.open.get(&robot) {
                let entry = simulation.crew().ledger().unwrap().entries().iter().rfind(|entry| entry.id == id).unwrap();
                assert!(!matches!(entry.state, State::Failed(_)), "at {now} s, {entry}");
                assert!(now - since < JAM, "at {now} s, a jam holds up {entry}\n{:?}", simulation.summary().robots);
                if entry.state.is_open() {
                    continue;
                }
                durations.push(now - since);
            }
            let draw = || Vec2::new(self.random.random_range(0.0..14.0), self.random.random_range(0.0..9.0));
            let position = std::iter::repeat_with(draw).find(|&place| floor.clearance(place, 1.0) > 0.3).unwrap();
            let request =
                Request { job: Job::Go(Goal { position, yaw: None }), robot: Some(format!("r{robot}")), key: None };
            self.open.insert(robot, (simulation.crew_mut().centre_mut().unwrap().submit(request).unwrap(), now));
        }
        durations
    }
}

#[test]
fn endless_tasks_bring_no_contact_no_jam_and_no_growth() {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse::<f64>().unwrap());
    let (hours, seed) = (number("SWARM_HOURS", 0.4), number("SWARM_SEED", 1.0) as u64);
    let mut simulation = Simulation::new(&office(), seed);
    let mut errands = Errands { random: Pcg64Mcg::seed_from_u64(seed), open: BTreeMap::new() };
    let mut heaps = Vec::new();
    println!("| Until hour | Tasks done | Mean task, s | Longest, s | Mean heap, MB |");
    for part in 1..=PARTS {
        let (until, mut durations, mut bytes, mut samples) = (hours * part as f64 / PARTS as f64, Vec::new(), 0, 0);
        while simulation.world().time() < 3600.0 * until {
            (0..10).for_each(|_| simulation.step());
            durations.extend(errands.hand_out(&mut simulation));
            assert_eq!(simulation.world().contacts(), []);
            (bytes, samples) = (bytes + HEAP.0.load(Relaxed), samples + 1);
        }
        assert!(!durations.is_empty(), "no task was done in part {part}");
        let (done, heap) = (durations.len(), bytes as f64 / f64::from(samples) / 1e6);
        let (mean, longest) = (durations.iter().sum::<f64>() / done as f64, durations.into_iter().fold(0.0, f64::max));
        println!("| {until:.2} | {done} | {mean:.0} | {longest:.0} | {heap:.2} |");
        heaps.push(heap);
    }
    println!("least gap: {:.3} m", simulation.world().least_gap());
    assert!(heaps[PARTS - 1] < 1.1 * heaps[PARTS / 2 - 1], "the heap grew in the second half: {heaps:?} MB");
}
