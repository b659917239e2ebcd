title: Two carts pass in a corridor of 1.3 m, where their circles would need 2 m
obstacles:
  - [[-4.6, -0.75], [4.6, -0.75], [4.6, -0.65], [-4.6, -0.65]]
  - [[-4.6, 0.65], [4.6, 0.65], [4.6, 0.75], [-4.6, 0.75]]
  - [[-4.6, -0.65], [-4.5, -0.65], [-4.5, 0.65], [-4.6, 0.65]]
  - [[4.5, -0.65], [4.6, -0.65], [4.6, 0.65], [4.5, 0.65]]
model: cart
robots:
  - {name: east, start: [-3.5, 0, 0], goal: [3.5, 0]}
  - {name: west, start: [3.5, 0, 3.142], goal: [-3.5, 0]}
