title: Two predators hunt five prey
time_limit: 90
robots:
  - {name: fox0, start: [-2.5, 0.6, 0]}
  - {name: fox1, start: [2.5, -0.6, 2.5]}
  - {name: hare0, start: [0, 0, 1]}
  - {name: hare1, start: [0.8, 1, -2]}
  - {name: hare2, start: [-0.9, 0.9, 3]}
  - {name: hare3, start: [-0.7, -0.9, 0]}
  - {name: hare4, start: [1, -0.8, -1]}
lights:
  - {at: [0, 0], colour: green, diameter: 0.5}
vehicles:
  # Predators are aggressive towards blue, a little more slowly than prey can run.
  - robots: [fox0, fox1]
    lights: [{colour: red}]
    brain:
      eyes:
        - {facing: 0.8, colour: blue, field: 1.8, right: {excite: 0.02}, left: {excite: -0.02}}
        - {facing: -0.8, colour: blue, field: 1.8, left: {excite: 0.02}, right: {excite: -0.02}}
      bias: [0.006, 0.008]
  # Prey are drawn to the green pasture, turn from red, and bolt when it is behind them.
  - robots: [hare0, hare1, hare2, hare3, hare4]
    lights: [{colour: blue}]
    brain:
      eyes:
        - {facing: 0.9, colour: red, left: {excite: 0.006}, right: {excite: -0.004}}
        - {facing: -0.9, colour: red, right: {excite: 0.006}, left: {excite: -0.004}}
        - {facing: 3.142, colour: red, left: {excite: 0.006}, right: {excite: 0.006}}
        - {facing: 1.571, colour: green, field: 3.1, left: {excite: -0.006}, right: {excite: 0.006}}
        - {facing: -1.571, colour: green, field: 3.1, left: {excite: 0.006}, right: {excite: -0.006}}
      bias: [0.003, 0.003]
