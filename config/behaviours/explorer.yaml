# Vehicle 3b. Each eye inhibits the opposite wheel: it slows down near a light, turns away, and moves on.
eyes:
  - {at: [0.08, 0.06], facing: 0.7, right: {inhibit: [0.011, 1, 0.001]}}
  - {at: [0.08, -0.06], facing: -0.7, left: {inhibit: [0.011, 1, 0.001]}}
