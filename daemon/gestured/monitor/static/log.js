// The list of events, and the dialog that corrects one.

import { Animation } from "./animation.js";
import { runJob } from "./job.js";
import { answerTo, ask, byId, colourOf, element, sentence, setText } from "./page.js";

const LOG_LENGTH = 100;
const NEW = "/"; // the choice of a new gesture; no name can be this
const animation = new Animation(byId("wrong-stage"));
let waiting = []; // rows that are held back, so that none moves under the pointer
let pointedAt = false;

const listed = (...facts) => facts.filter(Boolean).join(" · ");
const howOf = ({ side, confidence }) => listed(side, `${Math.round(100 * confidence)}%`);
const whoOf = ({ received, player, body }) =>
  listed(new Date(1000 * received).toLocaleTimeString(), player && `player ${player}`, `body ${body}`);

/** `gestures` gives the names that it could have been instead. */
export function logEvent(event, gestures) {
  const name = element("b", { title: event.gesture }, `${event.gesture} `, element("small", {}, howOf(event)));
  name.style.color = colourOf(event.body);
  const wrong = element("button", { onclick: () => offerCorrection(event, gestures()) }, "That was wrong");
  waiting = [element("li", {}, element("div", {}, name, element("small", {}, whoOf(event))), wrong), ...waiting].slice(
    0,
    LOG_LENGTH,
  );
  showRows();
}

function showRows() {
  const log = byId("log");
  if (!pointedAt || !log.children.length) log.prepend(...waiting.splice(0));
  while (log.children.length > LOG_LENGTH) log.lastChild.remove();
  setText(byId("log-waiting"), waiting.length ? `${waiting.length} more when the pointer leaves` : "");
}

byId("events").onpointerenter = () => (pointedAt = true);
byId("events").onpointerleave = () => ((pointedAt = false), showRows());

async function offerCorrection(event, gestures) {
  const { run, gesture, body, start, time } = event;
  const mark = { run, gesture, body, start, time };
  const others = gestures.filter((name) => name !== gesture).sort();
  byId("wrong-title").textContent = `Not ${gesture}? What was it really?`;
  byId("wrong-facts").textContent = listed(whoOf(event), howOf(event));
  byId("wrong-gesture").replaceChildren(
    new Option("Another gesture…", ""),
    ...others.map((name) => new Option(name, name)),
    new Option("A new gesture…", NEW),
  );
  byId("wrong-name").value = "";
  showNameField();
  const answer = answerTo(byId("wrong"));
  animation
    .play(ask("animations/event", "POST", mark))
    .catch((error) => (byId("wrong-facts").textContent = sentence(error.message)));
  if (!(await answer)) return;
  const chosen = byId("wrong-gesture").value === NEW ? byId("wrong-name").value : byId("wrong-gesture").value;
  runJob("correction", { ...mark, name: (await answer) === "gesture" ? chosen : "background" });
}

function showNameField() {
  byId("wrong-name").hidden = byId("wrong-name").disabled = byId("wrong-gesture").value !== NEW;
}

byId("wrong-gesture").onchange = showNameField;
