// A meter for each gesture: its confidence, its threshold and its progress.

import { byId, element } from "./page.js";

const meters = new Map(); // by gesture

export function buildMeters({ gestures, thresholds }) {
  meters.clear();
  for (const name of gestures) {
    const [score, progress, threshold] = ["score", "progress", "threshold"].map((className) =>
      element("i", { className }),
    );
    threshold.style.left = `${100 * thresholds[name]}%`;
    const row = element(
      "li",
      {},
      element("span", { title: name }, name),
      element("div", { className: "meter" }, score, progress, threshold),
    );
    meters.set(name, { row, score, progress, underWay: new Map() });
  }
  byId("scores").replaceChildren(...[...meters.values()].map((meter) => meter.row));
}

export function noteProgress({ gesture, body, progress, cancelled }) {
  const underWay = meters.get(gesture)?.underWay;
  if (cancelled || progress >= 1) underWay?.delete(body);
  else underWay?.set(body, progress);
}

/** From the bodies of a scores message, and the gesture events that are still lit. */
export function drawMeters(bodies, lit) {
  for (const [name, meter] of meters) {
    const fired = lit.filter(({ gesture }) => gesture === name).map(({ confidence }) => confidence);
    meter.row.classList.toggle("fired", fired.length > 0);
    stretch(meter.score, [...fired, ...bodies.map(({ scores }) => scores[name] ?? 0)]);
    stretch(
      meter.progress,
      bodies.map(({ body }) => meter.underWay.get(body) ?? 0),
    );
  }
}

function stretch(bar, shares) {
  bar.style.transform = `scaleX(${Math.max(0, ...shares).toFixed(2)})`;
}
