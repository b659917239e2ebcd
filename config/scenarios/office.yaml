title: Eight robots cross an office
map: ../maps/office.map
cell_size: 0.25
robots:
  - {name: r0, start: [1.5, 6.5, -0.423], goal: [11.5, 2]}
  - {name: r1, start: [5.5, 6.5, -0.93], goal: [9.6, 1]}
  - {name: r2, start: [8.5, 6.5, -2.569], goal: [2.3, 2.5]}
  - {name: r3, start: [12.5, 6.5, -2.461], goal: [5.7, 1]}
  - {name: r4, start: [2, 2.5, 0.355], goal: [12.8, 6.5]}
  - {name: r5, start: [5.4, 1, 1.017], goal: [8.8, 6.5]}
  - {name: r6, start: [9.3, 1, 2.509], goal: [1.8, 6.5]}
  - {name: r7, start: [11.2, 2, 2.447], goal: [5.8, 6.5]}
