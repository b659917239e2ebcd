// What the flat views share.

/** @import { Point } from "#run" */

/** Clears `canvas`, sized to `shown`, and gives a pen that draws in CSS pixels. @param {HTMLCanvasElement} canvas */
export function blank(canvas, shown = canvas) {
  const { clientWidth: width, clientHeight: height } = shown;
  const [wide, high] = [width, height].map((size) => Math.max(1, Math.round(size * devicePixelRatio)));
  if (canvas.width !== wide || canvas.height !== high) Object.assign(canvas, { width: wide, height: high });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = "round";
  pen.font = "12px system-ui, sans-serif";
  return { pen, width, height };
}

/** @param {Point[][]} lines */
export function pathOf(lines) {
  const path = new Path2D();
  for (const line of lines) line.forEach(([x, y], index) => (index ? path.lineTo(x, y) : path.moveTo(x, y)));
  return path;
}

/** @param {Point} centre @param {number} radius */
export function circle([x, y], radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

/** @param {CanvasRenderingContext2D} pen @param {Path2D} path @param {string} color */
export function fill(pen, path, color) {
  pen.fillStyle = color;
  pen.fill(path, "evenodd");
}

/** @param {CanvasRenderingContext2D} pen @param {Path2D} path @param {string} color @param {number} width */
export function stroke(pen, path, color, width) {
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.stroke(path);
}
