// The operator's view of a scan (Kot, Mostýn and Novák 2009). crates/scan made the rectangles; this draws them.

import { series, unpack } from "#run";

/** @import { Glimpse, Pose, ScanStyle, Track } from "#run" */

/** @type {typeof import("../library.js")} */
const three = await import(URL.createObjectURL(new Blob([await unpack("three")], { type: "text/javascript" })));

/** The scene's frame is the robot's, so the view follows the robot while the scan stays where it was taken. */
export class OperatorView {
  #scene = new three.Scene();
  #camera = new three.PerspectiveCamera(55, 1, 0.02, 200);
  #scan = new three.Group();
  #walls = new three.Mesh(undefined, new three.MeshLambertMaterial({ vertexColors: true, side: three.DoubleSide }));
  #floor = new three.Mesh(undefined, new three.MeshBasicMaterial({ color: 0x4a4f5a }));
  #body = new three.Mesh(undefined, new three.MeshLambertMaterial());
  #nose = new three.Mesh(prism([[1, 0], [0, 0.4], [0, -0.4]], 0.01), new three.MeshBasicMaterial());
  #renderer;
  #style;
  /** @type {{track?: Track, frame?: number}} */
  #shown = {};

  /** @param {HTMLCanvasElement} canvas @param {WebGL2RenderingContext} context @param {ScanStyle} style */
  constructor(canvas, context, style) {
    this.#style = style;
    this.#renderer = new three.WebGLRenderer({ canvas, context });
    const rings = new three.PolarGridHelper(5, 0, 5, 96, 0x6c7380, 0x6c7380).rotateX(Math.PI / 2);
    rings.position.z = 0.004;
    const [sky, lamp] = [new three.HemisphereLight(0xffffff, 0x888888, 2.2), new three.DirectionalLight(0xffffff, 1.4)];
    sky.position.set(0, 0, 1);
    lamp.position.set(-1, 0.35, 0.8);
    this.#scene.background = new three.Color(0x1b1e25);
    this.#scene.add(this.#scan.add(this.#walls, this.#floor), this.#body, this.#nose, rings, sky, lamp);
    this.#camera.up.set(0, 0, 1);
    this.#camera.position.set(-1.7, 0, 1.5);
    const controls = new three.OrbitControls(this.#camera, canvas);
    controls.target.set(0.5, 0, 0);
    controls.update();
    controls.addEventListener("change", () => this.#render());
  }

  /** @param {Track} track @param {Pose} pose @param {Glimpse & {frame: number}} glimpse @param {Pose} scannedFrom */
  draw(track, pose, glimpse, scannedFrom) {
    if (track !== this.#shown.track) {
      const height = 0.6 * this.#style.height;
      replace(this.#body, prism(track.outline, height));
      this.#body.material.color.setHex(track.rgb.slice(0, 3).reduce((hex, channel) => 256 * hex + channel));
      const [[x, y], radius] = track.core;
      this.#nose.scale.set(0.9 * radius, 0.9 * radius, 1);
      this.#nose.position.set(x, y, height);
    }
    if (track !== this.#shown.track || glimpse.frame !== this.#shown.frame) this.#build(glimpse);
    this.#shown = { track, frame: glimpse.frame };
    const offset = new three.Vector2(scannedFrom.x - pose.x, scannedFrom.y - pose.y);
    offset.rotateAround(new three.Vector2(), -pose.yaw);
    this.#scan.position.set(offset.x, offset.y, 0);
    this.#scan.rotation.z = scannedFrom.yaw - pose.yaw;
    this.#render();
  }

  /** @param {Glimpse} glimpse */
  #build(glimpse) {
    const { angle_min, angle_increment, range_step, range_max, height, ramp } = this.#style;
    const [ends, ranges] = [series(glimpse.strips, 1), series(glimpse.ranges, 1 / range_step)];
    /** @type {number[][]} */
    const [positions, colors, triangles, floor] = [[], [], [], []];
    for (let strip = 0, side = 0; strip < ends.length; strip += 2) {
      for (let beam = ends[strip]; beam <= ends[strip + 1]; beam++, side++) {
        const [angle, range] = [angle_min + beam * angle_increment, ranges[side]];
        const [x, y] = [range * Math.cos(angle), range * Math.sin(angle)];
        const color = ramp[Math.min(ramp.length - 1, Math.floor((ramp.length * range) / range_max))];
        if (beam > ends[strip]) {
          triangles.push(...[0, 1, 2, 2, 1, 3].map((corner) => 2 * (side - 1) + corner));
          floor.push(0, 0, 0, ...positions.slice(-6, -3), x, y, 0);
        }
        positions.push(x, y, 0, x, y, height);
        colors.push(...color, ...color);
      }
    }
    const walls = new three.BufferGeometry().setIndex(triangles);
    walls.setAttribute("position", triples(positions)).setAttribute("color", triples(colors)).computeVertexNormals();
    replace(this.#walls, walls);
    replace(this.#floor, new three.BufferGeometry().setAttribute("position", triples(floor)));
  }

  #render() {
    const { clientWidth, clientHeight, width, height } = this.#renderer.domElement;
    const [wide, high] = [clientWidth, clientHeight].map((size) => Math.max(1, Math.round(size * devicePixelRatio)));
    if (wide !== width || high !== height) this.#renderer.setSize(wide, high, false);
    this.#camera.aspect = wide / high;
    this.#camera.updateProjectionMatrix();
    this.#renderer.render(this.#scene, this.#camera);
  }
}

/** @param {number[]} numbers */
function triples(numbers) {
  return new three.BufferAttribute(new Float32Array(numbers), 3);
}

/** @param {number[][]} outline @param {number} depth */
function prism(outline, depth) {
  const shape = new three.Shape(outline.map(([x, y]) => new three.Vector2(x, y)));
  return new three.ExtrudeGeometry(shape, { depth, bevelEnabled: false });
}

/** @param {import("three").Mesh} mesh @param {import("three").BufferGeometry} geometry */
function replace(mesh, geometry) {
  mesh.geometry.dispose();
  mesh.geometry = geometry;
}
