// One of a robot's figures against time.

import { blank, pathOf, stroke } from "#canvas";

/** @import { Point } from "#run" */

const LEFT = 34;
const MARGIN = 10;

export class Plot {
  /** @param {HTMLCanvasElement} canvas @param {number[]} times @param {(time: number) => void} seek */
  constructor(canvas, times, seek) {
    this.canvas = canvas;
    this.times = times;
    this.duration = times.at(-1) || 1;
    canvas.addEventListener("click", ({ offsetX }) => {
      seek((this.duration * (offsetX - LEFT)) / (canvas.clientWidth - LEFT - MARGIN));
    });
  }

  /** @param {number[]} values @param {number} top @param {number} now */
  draw(values, top, now) {
    const { pen, width, height } = blank(this.canvas);
    const bottom = values.reduce((least, value) => Math.min(least, value), 0);
    const x = (/** @type {number} */ time) => LEFT + ((width - LEFT - MARGIN) * time) / this.duration;
    const y = (/** @type {number} */ value) => MARGIN + ((height - 2 * MARGIN) * (top - value)) / (top - bottom);
    pen.fillStyle = "#666";
    pen.textAlign = "right";
    pen.textBaseline = "middle";
    for (const level of [0, top]) {
      stroke(pen, pathOf([[[LEFT, y(level)], [width - MARGIN, y(level)]]]), "#ddd", 1);
      pen.fillText(String(Number(level.toPrecision(2))), LEFT - 4, y(level));
    }

    // The least and the most of each column of pixels, so that no dip is lost however long the run.
    /** @type {Point[]} */
    const line = [];
    values.forEach((value, frame) => {
      const [column, last] = [Math.round(x(this.times[frame])), line.length - 1];
      if (line[last]?.[0] !== column) line.push([column, y(value)], [column, y(value)]);
      else [line[last - 1][1], line[last][1]] = [Math.min(line[last - 1][1], y(value)), Math.max(line[last][1], y(value))];
    });
    stroke(pen, pathOf([line]), "#1f5fa8", 1);
    stroke(pen, pathOf([[[x(now), 0], [x(now), height]]]), "#111", 1);
  }
}
