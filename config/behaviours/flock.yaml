# Like a ship, each vehicle shows another colour to each side, so the colour in an eye tells a neighbour's heading.
lights:
  - {colour: blue, facing: 0}
  - {colour: red, facing: 1.571}
  - {colour: yellow, facing: 3.142}
  - {colour: green, facing: -1.571}
bias: [0.007, 0.007]
eyes:
  # Alignment. These eight add up to the sine of each neighbour's relative heading, over distance squared.
  - {facing: 0, colour: red, left: {excite: -0.0015}, right: {excite: 0.0015}}
  - {facing: 0, colour: green, left: {excite: 0.0015}, right: {excite: -0.0015}}
  - {facing: 3.142, colour: green, left: {excite: -0.0015}, right: {excite: 0.0015}}
  - {facing: 3.142, colour: red, left: {excite: 0.0015}, right: {excite: -0.0015}}
  - {facing: 1.571, colour: yellow, left: {excite: -0.0015}, right: {excite: 0.0015}}
  - {facing: 1.571, colour: blue, left: {excite: 0.0015}, right: {excite: -0.0015}}
  - {facing: -1.571, colour: blue, left: {excite: -0.0015}, right: {excite: 0.0015}}
  - {facing: -1.571, colour: yellow, left: {excite: 0.0015}, right: {excite: -0.0015}}
  # Cohesion. Receptors fade only with distance, so they rule from afar: turn to the flock, catch up, wait.
  - {facing: 1.571, field: 2.1, left: {excite: -0.0004}, right: {excite: 0.0004}}
  - {facing: -1.571, field: 2.1, left: {excite: 0.0004}, right: {excite: -0.0004}}
  - {facing: 0, field: 2.1, left: {excite: 0.0003}, right: {excite: 0.0003}}
  - {facing: 3.142, field: 2.1, left: {excite: -0.0003}, right: {excite: -0.0003}}
  # Separation. Cosine eyes fade with distance squared, so they rule close by.
  - {facing: 1.571, left: {excite: 0.00015}, right: {excite: -0.00015}}
  - {facing: -1.571, left: {excite: -0.00015}, right: {excite: 0.00015}}
  - {facing: 0, left: {excite: -0.0001}, right: {excite: -0.0001}}
  - {facing: 3.142, left: {excite: 0.0001}, right: {excite: 0.0001}}
