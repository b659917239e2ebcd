//! The floor as `/map` shows it.

use builtin_interfaces::msg::Time;
use nav_msgs::msg::{MapMetaData, OccupancyGrid};
use std_msgs::msg::Header;
use swarm_world::{Bounds, Cell, Grid, Pose, Vec2};

use crate::convert::{self, MAP_FRAME};
use crate::site::Site;

/// Of a floor that has no grid of its own: the finest cells in metres, and the most cells along a side.
const FINEST: f64 = 0.025;
const MOST_CELLS: f64 = 2000.0;

/// The map's grid, or else open floor around walls and robots, with the polygons drawn in.
pub fn message(site: &Site, stamp: Time) -> OccupancyGrid {
    let mut grid = site.scenario.floor.grid().cloned().unwrap_or_else(|| open_grid(site));
    for polygon in site.scenario.floor.polygons() {
        let in_cells = polygon.iter().map(|&corner| grid.origin.to_local(corner) / grid.resolution);
        let Some(Bounds { min, max }) = Bounds::of(in_cells) else { continue };
        for y in min.y as usize..(max.y.ceil() as usize).min(grid.height) {
            for x in min.x as usize..(max.x.ceil() as usize).min(grid.width) {
                let centre = grid.origin.to_parent(Vec2::new(x as f64 + 0.5, y as f64 + 0.5) * grid.resolution);
                let cell = &mut grid.cells[y * grid.width + x];
                // A wall thinner than a cell still shows.
                if *cell == Cell::FREE
                    && site.scenario.floor.clearance(centre, grid.resolution) < 0.49 * grid.resolution
                {
                    *cell = Cell::OCCUPIED;
                }
            }
        }
    }
    OccupancyGrid {
        header: Header { stamp: stamp.clone(), frame_id: MAP_FRAME.into() },
        info: MapMetaData {
            map_load_time: stamp,
            resolution: grid.resolution as f32,
            width: grid.width as u32,
            height: grid.height as u32,
            origin: convert::pose_message(grid.origin),
        },
        data: grid.cells.into_iter().map(|cell| cell.0).collect(),
    }
}

fn open_grid(site: &Site) -> Grid {
    let corners = site.scenario.floor.polygons().iter().flatten().copied();
    let bounds = Bounds::of(corners.chain(site.places())).unwrap_or(Bounds::around(Vec2::ZERO, 0.0)).grown(2.0);
    let resolution = FINEST.max(bounds.size().max_element() / MOST_CELLS);
    let size = (bounds.size() / resolution).ceil();
    let (width, height) = (size.x as usize, size.y as usize);
    let origin = Pose { position: bounds.min, yaw: 0.0 };
    Grid { width, height, resolution, origin, cells: vec![Cell::FREE; width * height] }
}
