title: Thirty vehicles form a flock
time_limit: 60
robots:
  - {name: r0, start: [-2.0, -1.6, -2.3]}
  - {name: r1, start: [-1.2, -1.6, 2.2]}
  - {name: r2, start: [-0.4, -1.6, 1.6]}
  - {name: r3, start: [0.4, -1.6, -1.5]}
  - {name: r4, start: [1.2, -1.6, -0.0]}
  - {name: r5, start: [2.0, -1.6, -0.3]}
  - {name: r6, start: [-2.0, -0.8, 0.9]}
  - {name: r7, start: [-1.2, -0.8, 1.8]}
  - {name: r8, start: [-0.4, -0.8, -2.5]}
  - {name: r9, start: [0.4, -0.8, -2.9]}
  - {name: r10, start: [1.2, -0.8, 2.1]}
  - {name: r11, start: [2.0, -0.8, -0.4]}
  - {name: r12, start: [-2.0, 0.0, 1.6]}
  - {name: r13, start: [-1.2, 0.0, -3.1]}
  - {name: r14, start: [-0.4, 0.0, -0.3]}
  - {name: r15, start: [0.4, 0.0, 1.4]}
  - {name: r16, start: [1.2, 0.0, -1.7]}
  - {name: r17, start: [2.0, 0.0, 2.8]}
  - {name: r18, start: [-2.0, 0.8, 2.5]}
  - {name: r19, start: [-1.2, 0.8, -2.9]}
  - {name: r20, start: [-0.4, 0.8, -2.9]}
  - {name: r21, start: [0.4, 0.8, 0.3]}
  - {name: r22, start: [1.2, 0.8, 2.7]}
  - {name: r23, start: [2.0, 0.8, -0.7]}
  - {name: r24, start: [-2.0, 1.6, -1.8]}
  - {name: r25, start: [-1.2, 1.6, -0.5]}
  - {name: r26, start: [-0.4, 1.6, -2.9]}
  - {name: r27, start: [0.4, 1.6, -1.7]}
  - {name: r28, start: [1.2, 1.6, -0.4]}
  - {name: r29, start: [2.0, 1.6, -0.0]}
vehicles:
  - preset: flock
    robots: [r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14,
      r15, r16, r17, r18, r19, r20, r21, r22, r23, r24, r25, r26, r27, r28, r29]
