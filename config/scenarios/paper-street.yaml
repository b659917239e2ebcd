title: Ideal agents cross a street whose cars do not yield
ideal: true
avoidance: rvo
model: {radius: 0.5, max_speed: 1, max_turn_rate: 30, max_accel: 1000, max_turn_accel: 1000}
goal_tolerance: 0.25
formations:
  - block: {rows: 1, columns: 6, spacing: 2, start: [0, -9], goal: [0, 9]}
  - block: {rows: 1, columns: 5, spacing: 2, start: [0, 11], goal: [0, -11]}
# The cars.
people:
  - {path: [[-16, -2.5], [28, -2.5]], speed: 2, radius: 1.2}
  - {path: [[-28, -2.5], [16, -2.5]], speed: 2, radius: 1.2}
  - {path: [[18, 2.5], [-28, 2.5]], speed: 2, radius: 1.2}
  - {path: [[28, 2.5], [-18, 2.5]], speed: 2, radius: 1.2}
