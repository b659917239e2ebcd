// The view from above.

import { blank, circle, fill, pathOf, stroke } from "#canvas";
import { css, glimpseAt, points, poseAt } from "#run";

/** @import { Moment, Point, Run, Track } from "#run" */
/** @typedef {{trails: boolean, plans: boolean, roadmap: boolean}} Layers */

const WALL = "#4a5060";
/** Trails are shortened to this many points together, which keeps a large fleet smooth. */
const TRAIL_POINTS = 12000;
/** Robots that are smaller on the screen get no name, px. */
const NAMED_RADIUS = 7;

export class MapView {
  /** The place in the middle, and the scale as a multiple of that which fits the whole run. */
  #view;
  /** The scenery is drawn again only when what `#sceneryKey` lists has changed. */
  #scenery = document.createElement("canvas");
  #sceneryKey = "";

  /**
   * @param {HTMLCanvasElement} canvas @param {Run} run
   * @param {{redraw: () => void, pick: (place: Point, reach: number) => void}} host
   */
  constructor(canvas, run, host) {
    this.canvas = canvas;
    this.run = run;
    const [low, high] = run.bounds;
    this.#view = { x: (low[0] + high[0]) / 2, y: (low[1] + high[1]) / 2, zoom: 1 };
    const { free, obstacles, unmapped, roadmap } = run.scenery;
    const [starts, ends] = roadmap.map(points);
    this.free = free && pathOf(free.map(points));
    this.obstacles = obstacles.map((polygon) => pathOf([points(polygon)]));
    this.unmapped = unmapped.map((polygon) => pathOf([points(polygon)]));
    this.roadmap = pathOf(starts.map((start, index) => [start, ends[index]]));

    let dragged = 0;
    canvas.addEventListener("pointerdown", () => (dragged = 0));
    canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      dragged += Math.hypot(movementX, movementY);
      this.#view.x -= movementX / this.#scale;
      this.#view.y += movementY / this.#scale;
      host.redraw();
    });
    canvas.addEventListener("click", (event) => dragged < 4 && host.pick(this.#placeOf(event), 12 / this.#scale));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const before = this.#placeOf(event);
      this.#view.zoom = Math.min(1000, Math.max(0.5, this.#view.zoom * Math.exp(-event.deltaY / 500)));
      const after = this.#placeOf(event);
      this.#view.x += before[0] - after[0];
      this.#view.y += before[1] - after[1];
      host.redraw();
    }, { passive: false });
  }

  /** @param {Moment} moment @param {Track} picked @param {Layers} layers */
  draw(moment, picked, layers) {
    const { run } = this;
    const { pen, width, height } = blank(this.canvas);
    const pixel = 1 / this.#scale;
    this.#drawScenery(layers.roadmap);
    pen.drawImage(this.#scenery, 0, 0, width, height);
    pen.save();
    this.#enterMap(pen);
    /** @type {[Point, string, string][]} */
    const labels = [];

    for (const { mark, from, until } of run.marks) {
      if (moment.time + 1e-3 < from || moment.time + 1e-3 >= (until ?? Infinity)) continue;
      const [shape, color] = [mark.shape, css(mark.color)];
      if (shape.kind === "disc") fill(pen, circle(shape.centre, shape.radius), color);
      else if (shape.kind === "label") labels.push([shape.at, shape.text, color]);
      else if (shape.kind === "line") stroke(pen, pathOf([shape.points]), color, 1.5 * pixel);
      else fill(pen, pathOf([shape.points]), color);
    }
    for (const track of run.tracks) {
      const lineWidth = (track === picked ? 2.5 : 1) * pixel;
      const { x, y } = poseAt(track, moment);
      for (const goal of track.goals) stroke(pen, circle(goal, track.radius / 3), track.color, lineWidth);
      if (layers.trails) {
        const length = track === picked ? TRAIL_POINTS : Math.ceil(TRAIL_POINTS / run.tracks.length);
        stroke(pen, trail(track, moment.frame, length), track.color, lineWidth);
      }
      if (layers.plans && track.glimpses.length) {
        // Dashes cost time by their number, so only one plan has them.
        pen.setLineDash(track === picked ? [6 * pixel, 5 * pixel] : []);
        pen.globalAlpha = track === picked ? 1 : 0.3;
        stroke(pen, pathOf([ahead(points(glimpseAt(run, track, moment).plan), [x, y])]), track.color, lineWidth);
        pen.setLineDash([]);
        pen.globalAlpha = 1;
      }
    }
    for (const track of run.tracks) {
      const { x, y, yaw } = poseAt(track, moment);
      const radius = Math.max(track.radius, 2 * pixel);
      if (track === picked) stroke(pen, circle([x, y], radius + 4 * pixel), "#111", 2 * pixel);
      pen.save();
      pen.translate(x, y);
      pen.rotate(yaw);
      fill(pen, radius > track.radius ? circle([0, 0], radius) : pathOf([track.outline]), track.color);
      const [centre, nose] = track.core;
      stroke(pen, pathOf([[centre, [centre[0] + nose, centre[1]]]]), "#fff", nose / 5);
      pen.restore();
      if (track === picked || radius > NAMED_RADIUS * pixel) labels.push([[x, y + radius + 13 * pixel], track.name, "#222"]);
    }
    pen.restore();

    pen.textAlign = "center";
    pen.textBaseline = "middle";
    for (const [[x, y], text, color] of labels) {
      pen.fillStyle = color;
      pen.fillText(text, width / 2 + (x - this.#view.x) / pixel, height / 2 - (y - this.#view.y) / pixel);
    }
    const metres = 10 ** Math.floor(Math.log10(200 * pixel));
    pen.fillStyle = "#8a90a0";
    pen.fillRect(12, height - 14, metres / pixel, 3);
    pen.textAlign = "left";
    pen.fillText(`${metres} m`, 12, height - 24);
  }

  /** Pixels to the metre. */
  get #scale() {
    const [[low, high], { clientWidth, clientHeight }] = [this.run.bounds, this.canvas];
    return 0.94 * this.#view.zoom * Math.min(clientWidth / (high[0] - low[0]), clientHeight / (high[1] - low[1]));
  }

  /** @param {MouseEvent} event @returns {Point} */
  #placeOf({ offsetX, offsetY }) {
    const [{ x, y }, { clientWidth, clientHeight }] = [this.#view, this.canvas];
    return [x + (offsetX - clientWidth / 2) / this.#scale, y - (offsetY - clientHeight / 2) / this.#scale];
  }

  /** @param {CanvasRenderingContext2D} pen */
  #enterMap(pen) {
    pen.translate(this.canvas.clientWidth / 2, this.canvas.clientHeight / 2);
    pen.scale(this.#scale, -this.#scale);
    pen.translate(-this.#view.x, -this.#view.y);
  }

  /** @param {boolean} withRoadmap */
  #drawScenery(withRoadmap) {
    const key = JSON.stringify([this.#view, withRoadmap, this.canvas.width, this.canvas.height]);
    if (key === this.#sceneryKey) return;
    this.#sceneryKey = key;
    const { pen, width, height } = blank(this.#scenery, this.canvas);
    pen.fillStyle = this.free ? WALL : "#fff";
    pen.fillRect(0, 0, width, height);
    this.#enterMap(pen);
    if (this.free) fill(pen, this.free, "#fff");
    if (withRoadmap) stroke(pen, this.roadmap, "#d5deea", 0.7 / this.#scale);
    for (const polygon of this.obstacles) fill(pen, polygon, WALL);
    for (const polygon of this.unmapped) fill(pen, polygon, "#c9a36a");
  }
}

/** The last `length` frames of a track, up to `last`. @param {Track} track @param {number} last @param {number} length */
function trail({ xs, ys }, last, length) {
  const path = new Path2D();
  for (let frame = Math.max(0, last - length); frame <= last; frame++) path.lineTo(xs[frame], ys[frame]);
  return path;
}

/** A plan from where the robot has got to since it was glimpsed. @param {Point[]} plan @param {Point} here */
function ahead(plan, here) {
  const distance = (/** @type {Point} */ a, /** @type {Point} */ b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  // The leg that it is on is the one that it lengthens least.
  const detours = plan.slice(1).map((end, leg) => distance(plan[leg], here) + distance(here, end) - distance(plan[leg], end));
  return plan.length ? [here, ...plan.slice(1 + detours.indexOf(Math.min(...detours)))] : [];
}
