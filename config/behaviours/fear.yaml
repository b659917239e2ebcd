# Vehicle 2a. Each eye excites the wheel on its own side: it turns from a light, and slows down in the dark.
bias: [0.003, 0.003]
eyes:
  - {at: [0.08, 0.06], facing: 0.7, left: {excite: 0.02}}
  - {at: [0.08, -0.06], facing: -0.7, right: {excite: 0.02}}
