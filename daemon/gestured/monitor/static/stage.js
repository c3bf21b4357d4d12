// Draws skeletons as in a mirror: a person's right hand is on the right.

import { INK, circle, colourOf, font, rem, setup, surface } from "./page.js";

const LENS = 1.0; // metres behind the sensor, so that someone near it still fits

/** The median of one coordinate over the joints that are seen. */
export function middle({ joints, confidence }, axis) {
  const seen = joints.filter((_, index) => confidence[index] > 0);
  return seen.map((joint) => joint[axis]).sort((a, b) => a - b)[seen.length >> 1];
}

export class Stage {
  #canvas;
  #view = null; // the middle and the reach of what is shown, in metres per metre of distance

  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** `about(skeleton)` gives the `captions` over it, the `lines` under it, and whether it is `faint`. */
  draw(layoutName, bodies, about) {
    const { pen, width, height } = surface(this.#canvas);
    const layout = setup.layouts[layoutName];
    const people = bodies
      .filter((body) => body.confidence.some(Boolean))
      .map((body) => ({ ...flattened(body), ...about(body) }));
    if (!layout || !people.length) return;
    const view = this.#follow(people, width / height);
    const scale = height / 2 / view.reach;
    const place = ([x, y]) => [width / 2 + (x - view.x) * scale, height / 2 - (y - view.y) * scale];
    const text = rem();
    Object.assign(pen, { lineCap: "round", lineJoin: "round", textAlign: "center" });
    for (const person of people.sort((a, b) => b.distance - a.distance)) {
      const metre = scale / person.distance;
      drawPerson(pen, layout, person, person.points.map(place), metre);
      const [[x, top], [, bottom]] = [person.top, person.bottom].map((y) => place([person.x, y]));
      const room = people.length > 1 ? Math.max(1.05 * metre, width / people.length) : 0.9 * width;
      const [{ captions = [], lines = [] }, large] = [person, Math.max(text, 0.17 * metre)];
      Object.assign(pen, { font: font(large), fillStyle: INK.text });
      const lowest = Math.max(top - 0.2 * metre, 1.1 * large * captions.length);
      captions.forEach((caption, index) => pen.fillText(caption, x, lowest - 1.1 * large * index, room));
      Object.assign(pen, { font: font(text), fillStyle: colourOf(person.body) });
      const first = Math.min(bottom + 1.6 * text, height - 1.2 * text * (lines.length - 0.6));
      lines.forEach((line, index) => pen.fillText(line, x, first + 1.2 * text * index, room));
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
    const [y, up] = extent((person) => person.y, 1.4);
    const wanted = { x, y, reach: Math.max(up, across / aspect) };
    this.#view ??= wanted;
    const far = Math.hypot(x - this.#view.x, y - this.#view.y, wanted.reach - this.#view.reach) > 0.4 * wanted.reach;
    for (const key in wanted) this.#view[key] += (far ? 0.5 : 0.02) * (wanted[key] - this.#view[key]);
    return this.#view;
  }
}

function flattened(skeleton) {
  const { joints, confidence } = skeleton;
  const depth = (z) => Math.max(z, 0.5) + LENS;
  const distance = depth(middle(skeleton, 2));
  const points = joints.map(([x, y, z]) => [x / depth(z), y / depth(z)]);
  const heights = points.filter((_, index) => confidence[index] > 0).map((point) => point[1]);
  const [bottom, top] = [Math.min(...heights), Math.max(...heights)];
  return {
    ...skeleton,
    points,
    distance,
    top,
    bottom,
    x: middle(skeleton, 0) / distance,
    y: Math.min(bottom + 1.05 / distance, top),
  };
}

function drawPerson(pen, layout, { body, confidence, hands, faint }, points, metre) {
  const opacity = faint ? 0.35 : 1;
  pen.strokeStyle = colourOf(body);
  layout.parents.forEach((parent, joint) => {
    if (parent < 0 || !confidence[joint] || !confidence[parent]) return;
    pen.globalAlpha = opacity * (Math.min(confidence[joint], confidence[parent]) < 1 ? 0.5 : 1); // guessed joints are faint
    pen.lineWidth = metre * (/Tip|Thumb/.test(layout.joints[joint]) ? 0.022 : 0.05);
    pen.beginPath();
    pen.moveTo(...points[parent]);
    pen.lineTo(...points[joint]);
    pen.stroke();
  });
  pen.globalAlpha = opacity;
  const fists = ["HandLeft", "HandRight"].filter((_, side) => hands[side] === "closed");
  layout.joints.forEach((name, joint) => {
    if (!confidence[joint] || /Tip|Thumb/.test(name)) return;
    const ball = name === "Head" ? 0.105 : fists.includes(name) ? 0.07 : 0; // metres
    pen.fillStyle = ball ? colourOf(body) : INK.ground;
    circle(pen, ...points[joint], metre * (ball || 0.012));
    pen.fill();
  });
  pen.globalAlpha = 1;
}
