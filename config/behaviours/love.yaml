# Vehicle 3a. Each eye inhibits the wheel on its own side: it turns to a light, and comes to rest facing it.
eyes:
  - {at: [0.08, 0.06], facing: 0.7, left: {inhibit: [0.0133, 1, 0.0033]}}
  - {at: [0.08, -0.06], facing: -0.7, right: {inhibit: [0.0133, 1, 0.0033]}}
