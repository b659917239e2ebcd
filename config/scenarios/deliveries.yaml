title: A centre runs an office's errands, through a restart and the loss of a robot
map: ../maps/office.map
cell_size: 0.25
time_limit: 400
network: {delay: 0.1, jitter: 0.05, loss: 0.1}
robots:
  - {name: r0, start: [1.5, 6.5, 0]}
  - {name: r1, start: [5.5, 6.5, 0]}
  - {name: r2, start: [8.5, 6.5, 0]}
  - {name: r3, start: [2, 2.5, 0]}
  - {name: r4, start: [11.2, 2, 3.1]}
  - {name: guard, start: [1, 4.5, 0]}
faults:
  - {kind: dead, at: 6, robot: r2}
  - {kind: centre_down, at: 20, duration: 25}
mission:
  tasks:
    - {patrol: [[6, 4.5], [1, 4.5]], laps: 2, robot: guard}
    - {search: [[10.8, 5.4], [13.7, 7.6]]}
    - {go: [0.8, 5.8]}
    - {go: [2.9, 7.2]}
    - {go: [4.2, 7]}
    - {go: [6.4, 5.8]}
    - {go: [7.6, 7.2]}
    - {go: [10, 7.2]}
    - {go: [0.8, 1.8]}
    - {go: [3.8, 0.8]}
    - {go: [3.8, 3.2]}
    - {go: [5.4, 1]}
    - {go: [7.4, 0.8]}
    - {go: [9.4, 3]}
    - {go: [11, 0.8]}
    - {go: [13, 3, 1.571]}
