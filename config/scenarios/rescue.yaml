title: Three teams search a town after an earthquake
time_limit: 600
robots:
  - {name: police0, start: [1.1, 0, 0]}
  - {name: police1, start: [-1.1, 0, 3.142]}
  - {name: police2, start: [0, 1.1, 1.571]}
  - {name: ambulance0, start: [0, -1.1, -1.571]}
  - {name: ambulance1, start: [0.55, 0, 0]}
  - {name: ambulance2, start: [-0.55, 0, 3.142]}
  - {name: brigade0, start: [0, 0.55, 1.571]}
  - {name: brigade1, start: [0, -0.55, -1.571]}
  - {name: brigade2, start: [0, 0, 0]}
mission:
  rescue:
    town: 1
    police: [police0, police1, police2]
    ambulances: [ambulance0, ambulance1, ambulance2]
    brigades: [brigade0, brigade1, brigade2]
