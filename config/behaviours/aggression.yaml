# Vehicle 2b. Each eye excites the opposite wheel: it turns to a light, and speeds up as it nears.
bias: [0.003, 0.003]
eyes:
  - {at: [0.08, 0.06], facing: 0.7, right: {excite: 0.02}}
  - {at: [0.08, -0.06], facing: -0.7, left: {excite: 0.02}}
