title: Twelve robots cross a circle
robots:
  - {name: r0, start: [2, 0, -3.142], goal: [-2, 0]}
  - {name: r1, start: [1.732, 1, -2.618], goal: [-1.732, -1]}
  - {name: r2, start: [1, 1.732, -2.094], goal: [-1, -1.732]}
  - {name: r3, start: [0, 2, -1.571], goal: [0, -2]}
  - {name: r4, start: [-1, 1.732, -1.047], goal: [1, -1.732]}
  - {name: r5, start: [-1.732, 1, -0.524], goal: [1.732, -1]}
  - {name: r6, start: [-2, 0, 0], goal: [2, 0]}
  - {name: r7, start: [-1.732, -1, 0.524], goal: [1.732, 1]}
  - {name: r8, start: [-1, -1.732, 1.047], goal: [1, 1.732]}
  - {name: r9, start: [0, -2, 1.571], goal: [0, 2]}
  - {name: r10, start: [1, -1.732, 2.094], goal: [-1, 1.732]}
  - {name: r11, start: [1.732, -1, 2.618], goal: [-1.732, 1]}
