// The live view: what the daemon's messages say now, and the form that starts a lesson.

import { lessonPrompt, runJob } from "./job.js";
import { logEvent } from "./log.js";
import { byId, colourOf, element, explain, sentence, setText, setup, suggest } from "./page.js";
import { drawPlan, drawPointers } from "./room.js";
import { buildMeters, drawMeters, noteProgress } from "./scores.js";
import { Stage } from "./stage.js";

const SILENCE = 3000; // ms without a message, after which the daemon counts as gone
const AFTERGLOW = 1500; // ms for which a gesture stays lit
const FRESH = 700; // ms for which a frame is shown

const stage = new Stage(byId("live-stage"));
const now = {
  connected: true,
  heard: -Infinity,
  status: null,
  skeleton: null,
  seen: -Infinity,
  delay: null,
  scores: [],
  measures: [],
  held: [],
  lit: [],
};
let stale = true;

const handlers = {
  skeleton(message) {
    Object.assign(now, { skeleton: message, seen: performance.now() });
    const delay = Date.now() - 1000 * message.received;
    now.delay = 0.95 * (now.delay ?? delay) + 0.05 * delay;
  },
  scores: (message) => (now.scores = message.bodies),
  measures: (message) => (now.measures = message.bodies),
  progress: noteProgress,
  gesture(message) {
    now.lit.push(message);
    setTimeout(() => now.lit.shift(), AFTERGLOW);
    logEvent(message, () => now.status.gestures);
  },
  pose(message) {
    now.held = now.held.filter((each) => ["pose", "body", "side"].some((field) => each[field] !== message[field]));
    if (message.state === "began") now.held.push(message);
  },
  status(message) {
    const modelOf = (status) => JSON.stringify([status?.run, status?.thresholds, status?.poses]);
    if (modelOf(message) !== modelOf(now.status)) {
      buildMeters(message);
      byId("poses").replaceChildren(...message.poses.map((name) => element("li", {}, name)));
      suggest(byId("known"), [...message.gestures, ...message.poses]);
    }
    Object.assign(now, { status: message, held: message.held });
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
    stale ||= message.type === "skeleton";
  };
  socket.onclose = () => {
    now.connected = false;
    setTimeout(connect, 1000);
  };
}

const daemonIsUp = () =>
  now.connected && now.status && now.status.state !== "stopped" && performance.now() - now.heard < SILENCE;

function showVitals() {
  const status = daemonIsUp() ? now.status : null;
  const running = status?.state === "running";
  byId("sensor").className = status?.state ?? "";
  setText(byId("sensor"), status ? `${status.driver}, ${status.state}` : now.connected ? "no daemon" : "no monitor");
  setText(byId("fps"), running ? status.fps.toFixed(0) : "–");
  setText(byId("delay"), running && now.delay !== null ? `${Math.max(now.delay, 1).toFixed(0)} ms` : "–");
  setText(byId("dropped"), `${status?.dropped_frames ?? "–"}`);
}

function whyEmpty(bodies) {
  if (!now.connected) return ["The monitor has stopped", "Start it again with gestured monitor."];
  if (!daemonIsUp())
    return ["No daemon", `Nothing answers at ${setup.endpoint}. Start one with gestured run, or gestured demo.`];
  if (now.status.state === "waiting")
    return ["No sensor", `${sentence(now.status.detail)}. For more, run gestured doctor.`];
  return bodies.length ? [] : ["Nobody in view", "Stand about two metres from the sensor, facing it."];
}

function about({ body, player }) {
  const namesIn = (events, field) => [
    ...new Set(events.filter((each) => each.body === body).map((each) => each[field])),
  ];
  const watched = lessonPrompt()?.body ?? null;
  return {
    captions: [...namesIn(now.held, "pose"), ...namesIn(now.lit, "gesture").slice(-2)],
    lines: [player === null ? "Not playing" : `Player ${player}`, `body ${body}`],
    faint: watched === null ? player === null : body !== watched,
  };
}

function draw() {
  requestAnimationFrame(draw);
  if (!stale || byId("live-view").hidden) return;
  stale = false;
  const bodies = performance.now() - now.seen < FRESH ? now.skeleton.bodies : [];
  const inView = (each) => bodies.some(({ body }) => body === each.body);
  stage.draw(now.skeleton?.layout, bodies, about);
  drawPlan(byId("plan"), bodies, now.status?.zone);
  drawPointers(byId("pointers"), now.measures.filter(inView));
  drawMeters(now.scores.filter(inView), now.lit);
  explain(byId("empty"), ...(lessonPrompt() ? [] : whyEmpty(bodies)));
  for (const chip of byId("poses").children) {
    const hold = now.held.find((each) => each.pose === chip.textContent && inView(each));
    chip.classList.toggle("held", Boolean(hold));
    chip.style.background = hold ? colourOf(hold.body) : "";
  }
}

export const teach = (name, pose, either_side = false) => runJob("lesson", { name, pose, either_side });

byId("teach").onsubmit = (submission) => {
  submission.preventDefault();
  teach(byId("teach-name").value, byId("teach-pose").checked, byId("teach-either").checked);
};
byId("teach-pose").onchange = ({ target }) =>
  Object.assign(byId("teach-either"), { disabled: target.checked, checked: false });

setInterval(() => {
  stale = true;
  if (!daemonIsUp()) showVitals();
}, 250);
connect();
draw();
