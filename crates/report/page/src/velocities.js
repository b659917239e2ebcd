// A robot's velocity obstacles, in the plane of velocities. Its axes are those of the map.

import { blank, circle, fill, pathOf, stroke } from "#canvas";
import { points } from "#run";

/** @import { Glimpse, Point, Track } from "#run" */

/** @param {HTMLCanvasElement} canvas @param {Track} track @param {Glimpse & {frame: number}} glimpse */
export function drawVelocities(canvas, track, { cones, frame }) {
  const { pen, width, height } = blank(canvas);
  const scale = (0.4 * Math.min(width, height)) / track.max_speed;
  pen.translate(width / 2, height / 2);
  pen.scale(scale, -scale);
  for (const cone of cones) fill(pen, pathOf([points(cone)]), "rgb(214 69 65 / 0.28)");
  stroke(pen, circle([0, 0], track.max_speed), "#888", 1 / scale);
  const [speed, yaw] = [track.speeds[frame], track.yaws[frame]];
  /** @type {Point} */
  const velocity = [speed * Math.cos(yaw), speed * Math.sin(yaw)];
  stroke(pen, pathOf([[[0, 0], velocity]]), track.color, 2.5 / scale);
  fill(pen, circle(velocity, 4.5 / scale), track.color);
}
