// The run within the page: unpacks what crates/report/src/run.rs describes, and finds what held at a time.

/** @typedef {[number, number]} Point */
/** @typedef {[string, string]} PackedPoints */
/** @typedef {[number, number, number, number]} Color */
/** @typedef {{x: number, y: number, yaw: number}} Pose */
/** @typedef {{frame: number, fraction: number, time: number}} Moment A time, between a frame and the next. */
/** @typedef {{plan: PackedPoints, cones: PackedPoints[], strips: string, ranges: string}} Glimpse */
/**
 * @typedef {{kind: "disc", centre: Point, radius: number} | {kind: "polygon" | "line", points: Point[]}
 *   | {kind: "label", at: Point, text: string}} Shape
 */
/**
 * @typedef {{angle_min: number, angle_increment: number, range_step: number, range_max: number, height: number,
 *   ramp: number[][]}} ScanStyle
 */
/**
 * @typedef {{name: string, color: Color, outline: PackedPoints, radius: number, core: [Point, number],
 *   max_speed: number, goals: PackedPoints, positions: PackedPoints, yaws: string, speeds: string, clearances: string,
 *   statuses: string, glimpses: Glimpse[]}} PackedTrack
 */
/**
 * @typedef {{title: string, verdict: string, avoidance: string, bounds: [Point, Point], times: string,
 *   scenery: {free: PackedPoints[] | null, obstacles: PackedPoints[], unmapped: PackedPoints[], roadmap: PackedPoints[]},
 *   tracks: PackedTrack[], statuses: string[], glimpse_stride: number, scan_style: ScanStyle,
 *   marks: {mark: {shape: Shape, color: Color}, from: number, until: number | null}[]}} PackedRun
 */
/** @typedef {ReturnType<typeof decodeRun>} Run */
/** @typedef {Run["tracks"][number]} Track */

/** The text of the element `id`, which holds Base64 of gzip. @param {string} id */
export function unpack(id) {
  const letters = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/** The numbers of a `Series`, each divided by `divisor`. @param {string} text */
export function series(text, divisor = 1000) {
  const values = [];
  let [value, folded, weight] = [0, 0, 1];
  for (let index = 0; index < text.length; index++) {
    const bits = text.charCodeAt(index) - 63;
    folded += (bits % 32) * weight;
    weight *= 32;
    if (bits < 32) {
      value += folded % 2 ? -(folded + 1) / 2 : folded / 2;
      values.push(value / divisor);
      folded = 0;
      weight = 1;
    }
  }
  return values;
}

/** @param {PackedPoints} packed @returns {Point[]} */
export function points(packed) {
  const ys = series(packed[1]);
  return series(packed[0]).map((x, index) => [x, ys[index]]);
}

/** @param {Color} color */
export function css([red, green, blue, opacity]) {
  return `rgb(${red} ${green} ${blue} / ${opacity / 255})`;
}

/** @param {PackedRun} run */
export function decodeRun(run) {
  const tracks = run.tracks.map((track) => ({
    ...track,
    color: css(track.color),
    rgb: track.color,
    outline: points(track.outline),
    goals: points(track.goals),
    xs: series(track.positions[0]),
    ys: series(track.positions[1]),
    yaws: series(track.yaws),
    speeds: series(track.speeds),
    clearances: series(track.clearances),
    statuses: series(track.statuses, 1),
  }));
  return { ...run, times: series(run.times), tracks };
}

/** @param {Run} run @param {number} time @returns {Moment} */
export function momentAt({ times }, time) {
  const frame = Math.max(0, times.findLastIndex((start) => start <= time + 1e-6));
  const length = (times[frame + 1] ?? Infinity) - times[frame];
  return { frame, fraction: Math.max(0, time - times[frame]) / length, time };
}

/** @param {Track} track @param {{frame: number, fraction: number}} moment @returns {Pose} */
export function poseAt({ xs, ys, yaws }, { frame, fraction }) {
  const next = Math.min(frame + 1, xs.length - 1);
  const turn = yaws[next] - yaws[frame];
  return {
    x: xs[frame] + (xs[next] - xs[frame]) * fraction,
    y: ys[frame] + (ys[next] - ys[frame]) * fraction,
    yaw: yaws[frame] + Math.atan2(Math.sin(turn), Math.cos(turn)) * fraction,
  };
}

/** A robot's latest glimpse, and the frame at which it was taken. @param {Run} run @param {Track} track @param {Moment} moment */
export function glimpseAt(run, { glimpses }, moment) {
  const index = Math.min(Math.floor(moment.frame / run.glimpse_stride), glimpses.length - 1);
  return { ...glimpses[index], frame: index * run.glimpse_stride };
}
