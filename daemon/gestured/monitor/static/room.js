// The two small pictures under the live view: the room from above, and the screen that raised hands point at.

import { INK, circle, colourOf, font, rem, surface } from "./page.js";
import { middle } from "./stage.js";

const DEPTH = 4.5; // metres that a Kinect sees; the plan grows for anyone further away

/** The sensor is at the top. Players are discs with their numbers, and other people are rings. */
export function drawPlan(canvas, bodies, zone = {}) {
  const { pen, width, height } = surface(canvas);
  const text = 0.8 * rem();
  const people = bodies
    .filter((each) => each.confidence.some(Boolean))
    .map((each) => ({ ...each, x: middle(each, 0), z: middle(each, 2) }));
  const [depth, reach] = [
    Math.max(DEPTH, ...people.map(({ z }) => z + 0.5)),
    Math.max(1.5, ...people.map(({ x }) => Math.abs(x) + 0.5)),
  ];
  const scale = Math.min(height / depth, width / 2 / reach);
  const place = (x, z) => [Math.max(0, Math.min(width / 2 + x * scale, width)), Math.min(z * scale, height)];
  Object.assign(pen, { font: font(text), textBaseline: "middle", textAlign: "left", lineWidth: 2 });
  if (zone.x || zone.z) {
    const [[left, top], [right, bottom]] = [0, 1].map((end) =>
      place((zone.x ?? [-Infinity, Infinity])[end], (zone.z ?? [0, Infinity])[end]),
    );
    pen.fillStyle = `${INK.good}30`;
    pen.fillRect(left, top, right - left, bottom - top);
  }
  const step = Math.ceil(depth / 5);
  for (let metres = step; metres < depth; metres += step) {
    Object.assign(pen, { fillStyle: INK.line }).fillRect(2.6 * text, metres * scale, width, 1);
    Object.assign(pen, { fillStyle: INK.dim }).fillText(`${metres} m`, 0, metres * scale);
  }
  pen.fillRect(width / 2 - text, 0, 2 * text, text / 3);
  pen.textAlign = "center";
  for (const { body, player, x, z } of people)
    marker(pen, ...place(x, z), 0.75 * text, body, player ?? "", player !== null);
}

/** Each grows as its hand is pushed forward, and is filled while that hand grips. */
export function drawPointers(canvas, measures) {
  const { pen, width, height } = surface(canvas);
  const text = 0.8 * rem();
  Object.assign(pen, {
    font: font(text),
    textBaseline: "middle",
    textAlign: "center",
    lineWidth: 2,
    fillStyle: INK.ground,
  });
  pen.fillRect(0, 0, width, height);
  const hands = measures.flatMap((each) => ["left", "right"].map((side) => ({ ...each, side })));
  const raised = hands.filter(({ values, side }) => values[`${side}_pointer_active`]);
  if (!raised.length)
    Object.assign(pen, { fillStyle: INK.dim }).fillText("Raise a hand to point", width / 2, height / 2, width);
  for (const { body, values, side } of raised) {
    const [x, y, push] = ["x", "y", "push"].map((name) => values[`${side}_pointer_${name}`]);
    marker(
      pen,
      text + x * (width - 2 * text),
      text + y * (height - 2 * text),
      text * (0.7 + 0.7 * push),
      body,
      side[0].toUpperCase(),
      values[`${side}_grip`],
    );
  }
}

function marker(pen, x, y, radius, body, letter, filled) {
  pen.strokeStyle = pen.fillStyle = colourOf(body);
  circle(pen, x, y, radius);
  pen.stroke();
  if (filled) pen.fill();
  pen.fillStyle = filled ? INK.ground : colourOf(body);
  pen.fillText(letter, x, y + 1);
}
