title: 250 ideal agents cross a circle
ideal: true
avoidance: rvo
model: {radius: 0.5, max_speed: 1, max_turn_rate: 30, max_accel: 1000, max_turn_accel: 1000}
goal_tolerance: 0.25
time_limit: 900
formations:
  - circle: {count: 250, radius: 65}
