// The live view: skeletons, scores, the event log and the sensor's state.

import { offerCorrection } from "./lesson.js";
import { byId, element, explain, sentence, setup, suggestNames } from "./page.js";
import { Stage, colourOf } from "./stage.js";

const SILENCE = 3000; // ms without a message, after which the daemon counts as gone
const AFTERGLOW = 1500; // ms for which a gesture stays lit
const LOG_LENGTH = 100;

const stage = new Stage(byId("live-stage"));
const meters = new Map(); // by gesture
const latest = new Map(); // by body: its last gesture, and when
const now = { connected: true, heard: -Infinity, status: null, skeleton: null, seen: -Infinity, scores: [], delay: null };
let stale = true;

const handlers = {
  skeleton(message) {
    Object.assign(now, { skeleton: message, seen: performance.now() });
    const delay = Date.now() - 1000 * message.received;
    now.delay = 0.95 * (now.delay ?? delay) + 0.05 * delay;
  },
  scores: (message) => (now.scores = message.bodies),
  progress({ gesture, body, progress, cancelled }) {
    meters.get(gesture)?.underWay.set(body, cancelled || progress >= 1 ? 0 : progress);
  },
  body({ body, state }) {
    if (state !== "left") return;
    latest.delete(body);
    for (const meter of meters.values()) meter.underWay.delete(body);
  },
  gesture(message) {
    latest.set(message.body, { gesture: message.gesture, at: performance.now() });
    Object.assign(meters.get(message.gesture) ?? {}, { firedAt: performance.now(), confidence: message.confidence });
    logEvent(message);
  },
  status(message) {
    if (JSON.stringify([message.run, message.thresholds]) !== JSON.stringify([now.status?.run, now.status?.thresholds])) {
      buildMeters(message);
    }
    now.status = message;
    showVitals();
  },
};

function connect() {
  const socket = new WebSocket(`ws://${location.host}/events?topics=${Object.keys(handlers)}`);
  socket.onopen = () => (now.connected = true);
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    now.heard = performance.now();
    handlers[message.type](message);
    stale = true;
  };
  socket.onclose = () => {
    now.connected = false;
    setTimeout(connect, 1000);
  };
}

const daemonIsUp = () => now.status && now.status.state !== "stopped" && performance.now() - now.heard < SILENCE;

function showVitals() {
  const status = daemonIsUp() ? now.status : null;
  const running = status?.state === "running";
  Object.assign(byId("sensor"), { textContent: status ? `${status.driver}, ${status.state}` : "no daemon", className: status?.state ?? "" });
  byId("fps").textContent = running ? status.fps.toFixed(0) : "–";
  byId("delay").textContent = running && now.delay !== null ? `${Math.max(now.delay, 1).toFixed(0)} ms` : "–";
  byId("dropped").textContent = status?.dropped_frames ?? "–";
}

function buildMeters({ gestures, thresholds }) {
  meters.clear();
  for (const name of gestures) {
    const [score, progress, threshold] = ["score", "progress", "threshold"].map((className) => element("i", { className }));
    threshold.style.left = `${100 * thresholds[name]}%`;
    const row = element("li", {}, element("span", { title: name }, name), element("div", { className: "meter" }, score, progress, threshold));
    meters.set(name, { row, score, progress, underWay: new Map(), firedAt: -Infinity, confidence: 0 });
  }
  byId("scores").replaceChildren(...[...meters.values()].map((meter) => meter.row));
  suggestNames(gestures);
}

function logEvent(event) {
  const name = element("b", { title: event.gesture }, event.gesture);
  name.style.color = colourOf(event.body);
  const facts = [`body ${event.body}`, event.side, `${Math.round(100 * event.confidence)}%`].filter(Boolean).join(" · ");
  const when = element("span", { title: new Date(1000 * event.received).toLocaleTimeString() }, facts);
  byId("log").prepend(element("li", {}, name, when, element("button", { onclick: () => offerCorrection(event) }, "That was wrong")));
  byId("log").children[LOG_LENGTH]?.remove();
}

function whyEmpty(bodies) {
  if (!now.connected) return ["The monitor has stopped", "Start it again with gestured monitor."];
  if (!daemonIsUp()) return ["No daemon", `Nothing answers at ${setup.endpoint}. Start one with gestured run, or gestured demo.`];
  if (now.status.state === "waiting") return ["No sensor", `${sentence(now.status.detail)}. For more, run gestured doctor.`];
  return bodies.length ? [] : ["Nobody in view", "Stand about two metres from the sensor, facing it."];
}

function draw() {
  requestAnimationFrame(draw);
  if (!stale || byId("live").hidden) return;
  stale = false;
  const time = performance.now();
  const bodies = time - now.seen < 700 ? now.skeleton.bodies : [];
  const recent = [...latest].filter(([, { at }]) => time - at < AFTERGLOW);
  stage.draw(now.skeleton?.layout, bodies, new Map(recent.map(([body, { gesture }]) => [body, gesture])));
  explain(byId("empty"), ...(byId("lesson").hidden ? whyEmpty(bodies) : []));
  for (const [name, meter] of meters) {
    const lit = time - meter.firedAt < AFTERGLOW;
    const scores = bodies.length ? now.scores.map((body) => body.scores[name] ?? 0) : [];
    meter.row.classList.toggle("fired", lit);
    meter.score.style.transform = `scaleX(${Math.max(lit ? meter.confidence : 0, ...scores)})`;
    meter.progress.style.transform = `scaleX(${Math.max(0, ...meter.underWay.values())})`;
  }
}

setInterval(() => {
  stale = true;
  if (!daemonIsUp()) showVitals();
}, 250);
connect();
draw();
