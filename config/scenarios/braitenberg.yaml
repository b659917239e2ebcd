title: Five Braitenberg vehicles among three lights
time_limit: 60
lights:
  - {at: [-2, 0], colour: yellow}
  - {at: [2, 1], colour: red}
  - {at: [1.5, -2], colour: blue}
robots:
  - {name: fear, start: [-1.2, -0.9, 1.9]}
  - {name: aggression, start: [-0.5, 2, 0.4]}
  - {name: love, start: [-3.5, 1.8, 0]}
  - {name: explorer, start: [-4, -1.5, 0.4]}
  - {name: speculatrix, start: [-1.5, -2.5, 3]}
vehicles:
  - {robots: [fear], preset: fear}
  - {robots: [aggression], preset: aggression, sees: red}
  - {robots: [love], preset: love, sees: yellow}
  - {robots: [explorer], preset: explorer}
  - {robots: [speculatrix], preset: speculatrix, sees: blue}
