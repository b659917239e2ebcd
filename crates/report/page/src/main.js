// Keeps the time and the picked robot, and has each view draw them.

import { MapView } from "#map";
import { OperatorView } from "#operator";
import { Plot } from "#plot";
import { decodeRun, glimpseAt, momentAt, poseAt, unpack } from "#run";
import { drawVelocities } from "#velocities";

/** @import { Point } from "#run" */

/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
/** @param {string} id */
const canvas = (id) => /** @type {HTMLCanvasElement} */ (document.getElementById(id));

/** @param {string} id @param {string} text */
function say(id, text) {
  if (input(id).textContent !== text) input(id).textContent = text;
}

const run = decodeRun(JSON.parse(await unpack("run")));
const robots = run.tracks.filter((track) => track.glimpses.length);
const duration = run.times.at(-1) ?? 0;
let time = 0;
/** While playing, the browser's time of the latest drawing. @type {number | null} */
let playedAt = null;
let isDrawingDue = false;

const map = new MapView(canvas("map"), run, { redraw, pick });
const context = canvas("operator").getContext("webgl2", { alpha: false });
const operator = context && new OperatorView(canvas("operator"), context, run.scan_style);
const [speed, clearance] = ["speed", "clearance"].map((id) => new Plot(canvas(id), run.times, seek));

function draw() {
  isDrawingDue = false;
  if (playedAt !== null) {
    const now = performance.now();
    seek(time + (Number(input("pace").value) * (now - playedAt)) / 1000);
    playedAt = time < duration ? now : null;
  }
  const [moment, track] = [momentAt(run, time), robots[Number(input("robot").value)]];
  const glimpse = glimpseAt(run, track, moment);
  const glimpsed = `at ${run.times[glimpse.frame].toFixed(1)} s`;
  input("scrubber").valueAsNumber = time;
  say("play", playedAt === null ? "Play" : "Pause");
  say("clock", `${time.toFixed(1)} s`);
  say("status", run.statuses[track.statuses[moment.frame]]);
  say("speed-now", track.speeds[moment.frame].toFixed(2));
  say("clearance-now", track.clearances[moment.frame].toFixed(2));
  say("velocities-caption", `Velocity obstacles (${run.avoidance}) ${glimpsed}`);
  say("operator-caption", operator ? `Scan ${glimpsed}: drag to turn, scroll to zoom` : "The 3D view needs WebGL 2");

  const [trails, plans, roadmap] = ["trails", "plans", "roadmap"].map((id) => input(id).checked);
  map.draw(moment, track, { trails, plans, roadmap });
  operator?.draw(track, poseAt(track, moment), glimpse, poseAt(track, { frame: glimpse.frame, fraction: 0 }));
  drawVelocities(canvas("velocities"), track, glimpse);
  speed.draw(track.speeds, track.max_speed, time);
  clearance.draw(track.clearances, 1, time);
}

function redraw() {
  if (!isDrawingDue) requestAnimationFrame(draw);
  isDrawingDue = true;
}

/** @param {number} to */
function seek(to) {
  time = Math.min(duration, Math.max(0, to));
  redraw();
}

function playOrPause() {
  playedAt = playedAt === null ? performance.now() : null;
  seek(time < duration ? time : 0);
}

/** Picks the robot nearest to `place`, if its edge is within `reach`. @param {Point} place @param {number} reach */
function pick(place, reach) {
  const moment = momentAt(run, time);
  const gaps = robots.map((track) => {
    const { x, y } = poseAt(track, moment);
    return Math.hypot(x - place[0], y - place[1]) - track.radius;
  });
  const nearest = gaps.indexOf(Math.min(reach, ...gaps));
  if (nearest >= 0) input("robot").value = String(nearest);
  redraw();
}

document.title = run.title;
say("title", run.title);
say("verdict", run.verdict);
input("robot").append(...robots.map((track, index) => new Option(track.name, String(index))));
input("scrubber").max = String(duration);
input("scrubber").addEventListener("input", () => seek(input("scrubber").valueAsNumber));
input("play").addEventListener("click", playOrPause);
document.addEventListener("change", redraw);
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.target !== document.body && event.target !== input("scrubber")) return;
  if (step) seek(run.times[momentAt(run, time).frame + step] ?? time);
  else if (event.key === " ") playOrPause();
  else return;
  event.preventDefault();
});
new ResizeObserver(redraw).observe(canvas("map"));
