// The recordings view: opens a file, plays it, and turns buttons and keys into changes of its labels.

import { Labelling } from "./labelling.js";
import { ask, byId, complain, element, explain, sentence, suggestNames, toast } from "./page.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

const FRAME = 1 / 30; // seconds
const PAGES_KEPT = 30;
const stage = new Stage(byId("editor-stage"));
let open = null; // the recording: its number, summary, labelling, timeline and pages of frames
let playing = null; // when play began, on the page's clock, less the time that it began at
let drawing = false;
let named = null; // the selection whose name the field shows

export async function showEditor() {
  const files = await ask("recordings");
  const options = files.map(({ number, name, library }) => element("option", { value: number }, library ? `Library: ${name}` : name));
  byId("files").replaceChildren(...options);
  if (open) byId("files").value = open.number;
  else if (files.length) return openFile(files[0].number);
  else explain(byId("editor-empty"), "No recordings", "Make one with gestured record take.skel, then start gestured monitor take.skel.");
  changed();
}

async function openFile(number) {
  [open, playing] = [null, null];
  stage.draw("", []);
  explain(byId("editor-empty"), "Opening…");
  try {
    const summary = await ask(`recordings/${number}`);
    if (Number(byId("files").value) !== number) return;
    const labelling = new Labelling(summary.labels, summary.seconds);
    const timeline = new Timeline(byId("timeline"), labelling, summary, newName, changed);
    open = { number, summary, labelling, timeline, pages: new Map(), loading: 0 };
    suggestNames([...summary.labels.map((label) => label.gesture), ...summary.gestures]);
    byId("timeline").focus();
    changed();
    labelling.detections = await ask(`recordings/${number}/detections`);
  } catch (error) {
    if (open) complain(error);
    else explain(byId("editor-empty"), "It does not open", sentence(error.message));
  }
  changed();
}

/** The frames of a page, or nothing while they are fetched. Scrubbing asks for only a few at once. */
function framesOf(page, file = open) {
  if (!file.pages.has(page) && file.loading < 3) {
    file.pages.set(page, null);
    if (file.pages.size > PAGES_KEPT) file.pages.delete(file.pages.keys().next().value);
    file.loading++;
    ask(`recordings/${file.number}/frames/${page}`)
      .then((frames) => file.pages.set(page, frames), complain)
      .finally(() => (file.loading--, changed()));
  }
  return file.pages.get(page);
}

function changed() {
  if (!drawing) requestAnimationFrame(draw);
  drawing = true;
}

function draw() {
  drawing = false;
  const labelling = open?.labelling;
  const enabled = {
    play: open, add: open, delete: labelling?.label, undo: labelling?.canUndo, accept: labelling?.detection,
    "accept-all": labelling?.detections.length, save: open && (labelling.unsaved || !open.summary.version),
  };
  for (const id in enabled) byId(id).disabled = !enabled[id];
  byId("play").textContent = playing === null ? "Play" : "Pause";
  if (!open || byId("recordings").hidden) return;
  const { timeline, summary } = open;
  if (playing !== null) {
    timeline.seek(performance.now() / 1000 - playing);
    if (timeline.time >= summary.seconds) playing = null;
    changed();
  }
  if (labelling.label && labelling.label !== named) byId("label-name").value = labelling.label.gesture;
  named = labelling.label;
  timeline.draw();
  const page = Math.floor(timeline.time / summary.page);
  const frames = framesOf(page);
  if (!frames) return;
  framesOf(page + 1);
  const bodies = frames.findLast((frame) => frame.time <= timeline.time + 1e-3 && frame.time > timeline.time - 0.5)?.bodies ?? [];
  const during = labelling.labels.find(({ start, end }) => start <= timeline.time && timeline.time <= end);
  stage.draw(summary.layout, bodies, new Map(during && bodies.length === 1 ? [[bodies[0].body, during.gesture]] : []));
  explain(byId("editor-empty"), bodies.length ? "" : "Nobody is tracked here");
}

function newName() {
  const name = byId("label-name").value.trim();
  if (!name) toast("Type the gesture's name first", true);
  return name;
}

function seek(time) {
  playing = null;
  open.timeline.seek(time);
}

const actions = {
  play: ({ timeline, summary }) => (playing = playing === null ? performance.now() / 1000 - (timeline.time % summary.seconds || 0) : null),
  add: ({ labelling, timeline: { time } }) => newName() && labelling.add({ gesture: newName(), start: time, end: time + 1 }),
  delete: ({ labelling }) => labelling.remove(),
  accept: ({ labelling }) => labelling.accept([labelling.detection].filter(Boolean)),
  "accept-all": ({ labelling }) => labelling.accept(labelling.detections),
  undo: ({ labelling }) => labelling.undo(),
  async save({ number, summary, labelling }) {
    const { labels } = labelling;
    const saved = await ask(`recordings/${number}/labels`, "PUT", { labels, version: summary.version }).catch(complain);
    if (!saved) return;
    summary.version = saved.version;
    labelling.markSaved(labels);
    toast(`Saved ${saved.file}`);
    changed();
  },
};

function step({ labelling, timeline }, event) {
  const by = (event.key === "ArrowLeft" ? -1 : 1) * (event.shiftKey ? 1 : FRAME);
  if (event.altKey && labelling.label) labelling.alter(labelling.shifted(labelling.label, by));
  seek(timeline.time + by);
}

function jump({ labelling, timeline }, event) {
  labelling.selectNext(event.key === "ArrowUp" ? -1 : 1, timeline.time);
  seek(labelling.selected?.start ?? timeline.time);
}

const keys = {
  " ": actions.play, n: actions.add, delete: actions.delete, backspace: actions.delete, a: actions.accept,
  arrowleft: step, arrowright: step, arrowup: jump, arrowdown: jump,
  home: () => seek(0),
  end: () => seek(Infinity),
  i: ({ labelling, timeline }) => labelling.alter({ start: timeline.time }),
  o: ({ labelling, timeline }) => labelling.alter({ end: timeline.time }),
  p: ({ labelling, timeline }) => labelling.alter({ point: labelling.label?.point === timeline.time ? null : timeline.time }),
  "+": ({ timeline }) => timeline.zoom(0.5),
  "=": ({ timeline }) => timeline.zoom(0.5),
  "-": ({ timeline }) => timeline.zoom(2),
  "ctrl z": ({ labelling }, event) => (event.shiftKey ? labelling.redo() : labelling.undo()),
  "ctrl y": ({ labelling }) => labelling.redo(),
  "ctrl s": actions.save,
};

addEventListener("keydown", (event) => {
  const name = (event.ctrlKey || event.metaKey ? "ctrl " : "") + event.key.toLowerCase();
  const typing = event.target.matches("input, select") || (name === " " && event.target.matches("button"));
  if (!open || byId("recordings").hidden || !Object.hasOwn(keys, name) || (typing && name !== "ctrl s")) return;
  event.preventDefault();
  byId("timeline").focus(); // a name that is being typed takes effect first
  keys[name](open, event);
  changed();
});

for (const id in actions) byId(id).onclick = () => (actions[id](open), byId("timeline").focus(), changed());

byId("label-name").onchange = ({ target }) => {
  const gesture = target.value.trim();
  if (gesture && named && named === open?.labelling.label && gesture !== named.gesture) open.labelling.alter({ gesture });
  changed();
};
byId("label-name").onkeydown = ({ key }) => key === "Enter" && byId("timeline").focus();
byId("timeline").addEventListener("pointerdown", () => ((playing = null), byId("timeline").focus()), { capture: true });

byId("files").onchange = ({ target }) => {
  if (open?.labelling.unsaved && !confirm("Leave without saving the labels?")) target.value = open.number;
  else openFile(Number(target.value));
};
addEventListener("beforeunload", (event) => open?.labelling.unsaved && event.preventDefault());
addEventListener("resize", changed);
