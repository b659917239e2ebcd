title: Four ideal agents cross
ideal: true
avoidance: rvo
model: {radius: 0.5, max_speed: 1, max_turn_rate: 30, max_accel: 1000, max_turn_accel: 1000}
goal_tolerance: 0.25
formations:
  - circle: {count: 4, radius: 6}
