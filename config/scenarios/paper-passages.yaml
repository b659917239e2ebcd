title: Four groups of ideal agents cross through narrow passages
ideal: true
avoidance: rvo
model: {radius: 0.5, max_speed: 1, max_turn_rate: 30, max_accel: 1000, max_turn_accel: 1000}
goal_tolerance: 0.25
time_limit: 600
obstacles:
  - [[3.5, 3.5], [12, 3.5], [12, 12], [3.5, 12]]
  - [[-3.5, 3.5], [-12, 3.5], [-12, 12], [-3.5, 12]]
  - [[3.5, -3.5], [12, -3.5], [12, -12], [3.5, -12]]
  - [[-3.5, -3.5], [-12, -3.5], [-12, -12], [-3.5, -12]]
formations:
  - block: {rows: 5, columns: 5, spacing: 2.5, start: [19, 19], goal: [-19, -19]}
  - block: {rows: 5, columns: 5, spacing: 2.5, start: [-19, 19], goal: [19, -19]}
  - block: {rows: 5, columns: 5, spacing: 2.5, start: [-19, -19], goal: [19, 19]}
  - block: {rows: 5, columns: 5, spacing: 2.5, start: [19, -19], goal: [-19, 19]}
