// Paints the timeline. Only the part in view is painted, so an hour costs no more than a minute.

import { endOf } from "./lanes.js";
import { INK, colourOf, font, rem, surface } from "./page.js";

export const ROWS = { overview: 1, ruler: 3, labels: 2.3, detections: 1.7, lane: 4 }; // rem; a lane has labels and detections
const TICKS = [0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 14400]; // seconds
const GOLDEN_ANGLE = 137.5; // degrees; each next hue is far from all earlier ones
const hues = new Map(); // by gesture, in the order in which they were first painted

export function clock(seconds) {
  const tenths = Math.round(10 * seconds);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

export function hueOf(gesture) {
  if (!hues.has(gesture)) hues.set(gesture, (200 + GOLDEN_ANGLE * hues.size) % 360);
  return hues.get(gesture);
}

const errorOf = (item, errors) => (errors.has(item) ? ("end" in item ? "missed" : "false") : "");

/** A label or a detection, in words. */
export function describe(item, errors) {
  const facts =
    "end" in item
      ? [
          `Label ${item.gesture}`,
          `${clock(item.start)} to ${clock(item.end)}`,
          item.point !== null && `point ${clock(item.point)}`,
        ]
      : [`Detected ${item.gesture} at ${clock(item.time)}`, `${Math.round(100 * item.confidence)}%`];
  return [...facts, item.body !== null && `body ${item.body}`, errorOf(item, errors)].filter(Boolean).join(", ");
}

export function paint(timeline) {
  const { pen, width, height } = surface(timeline.canvas);
  const { labelling, lanes, left, span, time } = timeline;
  const unit = rem();
  const view = { ...timeline.recording, timeline, pen, width, x: (seconds) => ((seconds - left) / span) * width };
  Object.assign(pen, { font: font(0.85 * unit), textBaseline: "middle" });
  paintOverview(view, ROWS.overview * unit);
  paintRuler(view, ROWS.overview * unit, ROWS.ruler * unit);
  lanes.all.forEach((presences, lane) => {
    const top = (ROWS.overview + ROWS.ruler + lane * ROWS.lane) * unit;
    for (const { body, start, end } of presences)
      box(pen, `${colourOf(body)}1c`, view.x(start), top, view.x(end) - view.x(start), ROWS.lane * unit);
    box(pen, INK.line, 0, top, width, 1);
    pen.fillStyle = INK.dim;
    if (!labelling.labels.length)
      pen.fillText("Name a gesture above, then drag here to label it", 8, top + (ROWS.labels * unit) / 2);
    paintRow(view, lanes.arranged(labelling.labels)[lane], top + 3, ROWS.labels * unit - 4);
    paintRow(
      view,
      lanes.arranged(labelling.detections)[lane],
      top + ROWS.labels * unit + 1,
      ROWS.detections * unit - 4,
    );
  });
  const flag = Math.min(view.x(time), width - 4.6 * unit);
  box(pen, INK.text, view.x(time) - 1, ROWS.overview * unit, 2, height);
  box(pen, INK.text, flag, ROWS.overview * unit, 4.6 * unit, 1.25 * unit);
  Object.assign(pen, { fillStyle: INK.ground }).fillText(
    clock(time),
    flag + 0.35 * unit,
    (ROWS.overview + 0.68) * unit,
  );
}

function box(pen, colour, ...area) {
  pen.fillStyle = colour;
  pen.fillRect(...area);
}

function paintOverview({ pen, width, timeline, labelling, errors }, height) {
  const scale = width / Math.max(labelling.seconds, 1);
  box(pen, "#101620", 0, 0, width, height);
  box(pen, "#35465e", timeline.left * scale, 0, Math.max(timeline.span * scale, 4), height);
  pen.fillStyle = INK.good;
  for (const { start, end } of labelling.labels)
    pen.fillRect(start * scale, height / 3, Math.max((end - start) * scale - 1, 0.5), height / 3);
  pen.fillStyle = INK.bad;
  for (const item of errors) pen.fillRect(endOf(item) * scale - 1, 0, 2, height);
}

function paintRuler({ pen, width, x, timeline: { left, span }, summary: { activity, activity_rate } }, top, height) {
  pen.fillStyle = "#2f4360";
  for (let column = 0; column < width; column += 2) {
    const [first, last] = [column, column + 2].map((pixel) =>
      Math.floor((left + (pixel / width) * span) * activity_rate),
    );
    let most = 0;
    for (let at = first; at <= last && at < activity.length; at++) most = Math.max(most, activity[at]);
    const tall = 0.75 * height * Math.min(Math.sqrt(most / 600), 1);
    pen.fillRect(column, top + height - tall, 2, tall);
  }
  const step = TICKS.find((seconds) => (seconds / span) * width > 90) ?? TICKS.at(-1);
  pen.fillStyle = INK.dim;
  for (let tick = Math.ceil(left / step); tick * step <= left + span; tick++) {
    pen.fillRect(x(tick * step), top, 1, height / 4);
    pen.fillText(clock(tick * step).replace(/\.0$/, ""), x(tick * step) + 5, top + height / 5);
  }
}

/** A name that does not fit its item goes beside it, as far as the next item allows. */
function paintRow({ pen, width, x, labelling, errors }, placed, top, height) {
  placed.forEach(({ item, level, ends }, index) => {
    const [left, right] = [x(item.start), x(endOf(item))];
    if (right < 0 || left > width) return;
    const [tall, wide, isLabel] = [height / ends.length, Math.max(right - left - 1, 2), "end" in item];
    const y = top + level * tall;
    box(pen, `hsl(${hueOf(item.gesture)} ${isLabel ? "62% 70%" : "45% 32%"})`, left, y, wide, tall - 1);
    if (errors.has(item))
      Object.assign(pen, { strokeStyle: INK.bad, lineWidth: 3 }).strokeRect(left, y, wide, tall - 1);
    if (item === labelling.selected)
      Object.assign(pen, { strokeStyle: "#fff", lineWidth: 2 }).strokeRect(left - 2, y - 1, wide + 4, tall + 1);
    if (isLabel && item.point !== null) box(pen, INK.ground, x(item.point) - 1.5, y + 0.72 * tall, 3, 0.28 * tall);
    const [inside, beside] = [
      right - Math.max(left, 0) - 8,
      Math.min(x(placed[index + 1]?.item.start ?? Infinity), width) - right - 8,
    ];
    if (Math.max(inside, beside) < 20) return;
    const text = [errorOf(item, errors), item.gesture].filter(Boolean).join(" ");
    const needed = pen.measureText(text).width;
    const within = inside >= Math.min(needed, beside);
    const letters = Math.floor((text.length * (within ? inside : beside)) / needed);
    pen.fillStyle = within && isLabel ? INK.ground : INK.text;
    pen.fillText(
      letters < text.length ? `${text.slice(0, Math.max(letters - 1, 1))}…` : text,
      (within ? Math.max(left, 0) : right) + 5,
      y + tall / 2,
    );
  });
}
