# Grey Walter's Machina Speculatrix: it drives ahead while its one narrow eye sees a light, and else spins.
# With so small a second constant, the inverse law is a switch.
dynamics: {simple: {track: 0.16}}
eyes:
  - {field: 0.4, left: {inhibit: [-0.00021, 0.001, -0.15]}, right: {inhibit: [-0.00009, 0.001, -0.15]}}
