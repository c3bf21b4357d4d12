// Draws skeletons as in a mirror: a person's right hand is on the right.

import { setup, surface } from "./page.js";

const COLOURS = ["#4fd6b0", "#6aa9ff", "#ffc14d", "#ff8fb3", "#b79cff", "#8fe36b"];
export const colourOf = (body) => COLOURS[(body + COLOURS.length - 1) % COLOURS.length];
const LENS = 1.0; // metres behind the sensor, so that someone near it still fits

export class Stage {
  #canvas;
  #view = null; // the middle and the reach of what is shown, in metres per metre of distance

  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** `captions` maps a body to the words shown over it. */
  draw(layoutName, bodies, captions = new Map()) {
    const { pen, width, height, rem } = surface(this.#canvas);
    const layout = setup.layouts[layoutName];
    const people = bodies.filter((body) => body.confidence.some(Boolean)).map((body) => flattened(body));
    if (!layout || !people.length) return;
    const view = this.#follow(people, width / height);
    const scale = height / 2 / view.reach;
    const place = ([x, y]) => [width / 2 + (x - view.x) * scale, height / 2 - (y - view.y) * scale];
    pen.lineCap = pen.lineJoin = "round";
    for (const person of people.sort((a, b) => b.distance - a.distance)) {
      const metre = scale / person.distance;
      drawPerson(pen, layout, person, person.points.map(place), metre);
      const [x, top] = place([person.x, person.top]);
      const caption = captions.get(person.body);
      pen.font = `700 ${caption ? Math.max(1.3 * rem, 0.2 * metre) : rem}px system-ui, sans-serif`;
      pen.textAlign = "center";
      pen.fillStyle = caption ? "#eef3f9" : colourOf(person.body);
      pen.fillText(caption ?? `body ${person.body}`, x, Math.max(top - 0.2 * metre, 0.24 * metre), width * 0.9);
    }
  }

  /** Keeps everyone in the picture, with room for raised arms, without trembling. */
  #follow(people, aspect) {
    const extent = (centre, margin) => {
      const least = Math.min(...people.map((person) => centre(person) - margin / person.distance));
      const most = Math.max(...people.map((person) => centre(person) + margin / person.distance));
      return [(least + most) / 2, (most - least) / 2];
    };
    const [x, across] = extent((person) => person.x, 0.85);
    const [y, up] = extent((person) => person.y, 1.3);
    const wanted = { x, y, reach: Math.max(up, across / aspect) };
    this.#view ??= wanted;
    const far = Math.hypot(x - this.#view.x, y - this.#view.y, wanted.reach - this.#view.reach) > 0.4 * wanted.reach;
    for (const key in wanted) this.#view[key] += (far ? 0.5 : 0.02) * (wanted[key] - this.#view[key]);
    return this.#view;
  }
}

function flattened({ body, joints, confidence }) {
  const seen = joints.filter((_, index) => confidence[index] > 0);
  const median = (axis) => seen.map((joint) => joint[axis]).sort((a, b) => a - b)[seen.length >> 1];
  const depth = (z) => Math.max(z, 0.5) + LENS;
  const distance = depth(median(2));
  const points = joints.map(([x, y, z]) => [x / depth(z), y / depth(z)]);
  const heights = points.filter((_, index) => confidence[index] > 0).map((point) => point[1]);
  const [bottom, top] = [Math.min(...heights), Math.max(...heights)];
  return { body, confidence, points, distance, top, x: median(0) / distance, y: Math.min(bottom + 1.12 / distance, top) };
}

function drawPerson(pen, layout, { body, confidence }, points, metre) {
  pen.strokeStyle = pen.fillStyle = colourOf(body);
  layout.parents.forEach((parent, joint) => {
    if (parent < 0 || !confidence[joint] || !confidence[parent]) return;
    pen.globalAlpha = Math.min(confidence[joint], confidence[parent]) < 1 ? 0.4 : 1; // guessed joints are faint
    pen.lineWidth = metre * (/Tip|Thumb/.test(layout.joints[joint]) ? 0.022 : 0.05);
    pen.beginPath();
    pen.moveTo(...points[parent]);
    pen.lineTo(...points[joint]);
    pen.stroke();
  });
  pen.globalAlpha = 1;
  layout.joints.forEach((name, joint) => {
    if (!confidence[joint] || /Tip|Thumb/.test(name)) return;
    pen.fillStyle = name === "Head" ? colourOf(body) : "#0f1722";
    pen.beginPath();
    pen.arc(...points[joint], metre * (name === "Head" ? 0.105 : 0.012), 0, 2 * Math.PI);
    pen.fill();
  });
}
