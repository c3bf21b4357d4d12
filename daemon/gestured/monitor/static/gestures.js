// The gestures view: every gesture and pose, with its animation, its settings, and the user's takes of it.

import { Animation } from "./animation.js";
import { runJob } from "./job.js";
import { teach } from "./live.js";
import { ask, byId, complain, element, explain, sentence } from "./page.js";

const HEADINGS = { gesture: "Gestures", pose: "Poses", other: "Other" };
const SETTLE = 500; // ms for which the slider has to rest, so that a run of key presses is one change
const animation = new Animation(byId("entry-stage"));
let entries = [];
let entry = null; // the one on show
let changes = Promise.resolve(); // the server makes one at a time
let sliding = null;

const addressOf = ({ kind, name }) => `${kind}:${name}`;

export async function showGestures(address) {
  const library = await ask("library");
  entries = library.entries;
  entry = entries.find((each) => addressOf(each) === (address || (entry && addressOf(entry)))) ?? entries[0];
  const focused = document.activeElement.id;
  Object.assign(byId("library-undo"), {
    disabled: !library.undo,
    textContent: library.undo ? `Undo ${library.undo}` : "Nothing to undo",
    onclick: () => enqueue("library/undo", { what: library.undo }),
  });
  showList();
  showEntry();
  byId(focused)?.focus();
}

function showList() {
  const link = (each) => {
    const properties = {
      id: addressOf(each),
      href: `#gestures/${encodeURIComponent(addressOf(each))}`,
      className: each.on === false ? "off" : "",
    };
    const note =
      each.on === false
        ? "off"
        : each.origin === "taught"
          ? "taught"
          : each.takes.length
            ? `+${each.takes.length}`
            : "";
    return element(
      "a",
      { ...properties, ariaCurrent: each === entry ? "true" : null },
      element("span", {}, each.name),
      element("small", {}, note),
    );
  };
  const groups = Object.entries(Object.groupBy(entries, ({ kind }) => kind));
  byId("catalogue").replaceChildren(
    ...groups.flatMap(([kind, own]) => [element("h2", {}, HEADINGS[kind]), ...own.map(link)]),
  );
}

function showEntry() {
  const { name, kind, origin, takes, on, sensitivity } = entry;
  byId("entry-name").textContent = name;
  byId("entry-origin").textContent = kind === "other" ? "movements that fire nothing" : `${origin} ${kind}`;
  byId("entry-settings").hidden = kind !== "gesture";
  byId("entry-on").checked = on;
  if (!sliding) byId("entry-sensitivity-text").textContent = byId("entry-sensitivity").value = sensitivity;
  byId("entry-teach").hidden = kind === "other";
  Object.assign(byId("entry-remove"), {
    hidden: !takes.some((take) => take.example),
    textContent: origin === "taught" ? "Remove" : "Remove my examples",
  });
  byId("takes").replaceChildren(...takes.map(rowOf));
  play(["starter", "built in"].includes(origin) ? null : (takes.find((take) => take.example) ?? takes[0]));
}

function rowOf(take, index) {
  const { name } = entry;
  return element(
    "li",
    {},
    element("div", {}, element("b", {}, take.text), element("small", {}, new Date(1000 * take.saved).toLocaleString())),
    ...(take.key ? [element("a", { href: `#recordings/${take.key}` }, "Edit")] : []),
    element("button", { id: `play-${index}`, onclick: () => play(take) }, "Play"),
    element(
      "button",
      { id: `delete-${index}`, onclick: () => change({ type: "delete", name, path: take.path }) },
      "Delete",
    ),
  );
}

/** One of the user's takes, or else the animation that comes with the gesture. */
function play(take) {
  entry.takes.forEach((each, index) => (byId("takes").children[index].ariaCurrent = each === take ? "true" : null));
  explain(byId("entry-empty"));
  const path = take
    ? `library/take?path=${encodeURIComponent(take.path)}`
    : `animations/${entry.kind}/${encodeURIComponent(entry.name)}`;
  animation.play(ask(path)).catch((error) => explain(byId("entry-empty"), "It does not play", sentence(error.message)));
}

const refresh = () => byId("gestures-view").hidden || showGestures().catch(complain);

/** After a refusal, the controls go back to what the library says. */
function enqueue(path, body) {
  changes = changes.then(async () => (await runJob(path, body)) || refresh());
}

const change = (edit) => enqueue("library", { edit });

byId("entry-on").onchange = ({ target }) => change({ type: "switch", name: entry.name, on: target.checked });
byId("entry-sensitivity").oninput = ({ target }) => {
  const edit = { type: "sensitivity", name: entry.name, value: target.valueAsNumber };
  byId("entry-sensitivity-text").textContent = target.value;
  clearTimeout(sliding);
  sliding = setTimeout(() => ((sliding = null), change(edit)), SETTLE);
};
byId("entry-remove").onclick = () => change({ type: "remove", name: entry.name });
byId("entry-teach").onclick = () => {
  location.hash = "live";
  teach(entry.name, entry.kind === "pose");
};
addEventListener("jobended", refresh);
