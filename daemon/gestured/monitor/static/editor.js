// The recordings view: opens a file, plays it, and turns buttons and keys into changes of its labels.

import { runJob } from "./job.js";
import { nameFault, tidy } from "./names.js";
import { ask, byId, complain, explain, sentence, setText, suggest, toast } from "./page.js";
import { describe } from "./painting.js";
import { Recording } from "./recording.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

const FRAME = 1 / 30; // seconds
const VIDEO_DRIFT = 0.25; // seconds by which a video that is playing may differ from the skeletons
const NO_RECORDINGS = "Make one with gestured record take.skel, then start gestured monitor take.skel.";
const stage = new Stage(byId("editor-stage"));
let wanted = ""; // the key of the recording that is open, or opening
let open = null; // a Recording
let timeline = null;
let namesElsewhere = []; // in the other recordings' labels
let playing = null; // when play began, on the page's clock, less the time that it began at
let drawing = false;

export async function showEditor(key) {
  const recordings = await ask("recordings");
  if (key !== wanted && key && open?.labelling.unsaved && !confirm("Leave without saving the labels?")) key = "";
  key ||= wanted || recordings[0]?.key;
  namesElsewhere = [...new Set(recordings.filter((each) => each.key !== key).flatMap(({ names }) => names))];
  byId("files").replaceChildren(
    ...recordings.map((each) => new Option(each.library ? `Library: ${each.name}` : each.name, each.key)),
  );
  byId("files").value = key;
  changed();
  if (!key) return explain(byId("editor-empty"), "No recordings", NO_RECORDINGS);
  if (!byId("recordings-view").hidden) history.replaceState(null, "", `#recordings/${key}`);
  if (key !== wanted || !open) await openFile(key);
  else await detect();
}

async function openFile(key) {
  timeline?.close();
  [wanted, open, timeline, playing] = [key, null, null, null];
  byId("lanes").replaceChildren();
  byId("video").hidden = true;
  stage.draw("", []);
  explain(byId("editor-empty"), "Opening…");
  changed();
  const watching = setInterval(() => showProgress(key), 500);
  try {
    const summary = await ask(`recordings/${key}`).finally(() => clearInterval(watching));
    if (wanted !== key) return;
    open = new Recording(key, summary, changed);
  } catch (error) {
    if (wanted === key) explain(byId("editor-empty"), "It does not open", sentence(error.message));
    return;
  }
  timeline = new Timeline(byId("timeline"), open, () => checkedName(byId("label-name")), changed);
  const firstSeen = Math.min(...open.summary.lanes.map((lane) => lane[0].start), open.summary.seconds);
  timeline.seek(firstSeen);
  byId("label-body").replaceChildren(...open.lanes.bodies.map((body) => new Option(`Body ${body}`, body)));
  if (open.summary.video) byId("video").src = `api/recordings/${key}/video`;
  if (document.activeElement === document.body) byId("timeline").focus({ preventScroll: true });
  changed();
  await detect();
}

async function showProgress(key) {
  const share = await ask(`recordings/${key}/progress`).catch(() => null);
  if (share !== null && wanted === key && !open)
    explain(byId("editor-empty"), `${Math.round(100 * share)}%`, "Finding the people in this video");
}

async function detect() {
  await open.detect();
  if (open) suggest(byId("names"), [...knownNames(), ...(open.model?.gestures ?? [])]);
}

const knownNames = (except) => [
  ...namesElsewhere,
  ...(open?.labelling.labels ?? []).filter((label) => label !== except).map(({ gesture }) => gesture),
];
const faultIn = (field) => nameFault(tidy(field.value), knownNames(field === byId("rename") && open?.labelling.label));

function checkedName(field) {
  const fault = faultIn(field);
  if (fault) throw new Error(fault);
  return tidy(field.value);
}

function changed() {
  showControls();
  if (!drawing) requestAnimationFrame(draw);
  drawing = true;
}

function showControls() {
  const { label, detection, selected, canUndo, canRedo, detections } = open?.labelling ?? {};
  const enabled = {
    play: open,
    add: open,
    undo: canUndo,
    redo: canRedo,
    "accept-all": detections?.length,
    save: open?.savable,
    train: open && !open.summary.library,
    copy: open && !open.summary.library,
  };
  for (const id in enabled) byId(id).disabled = !enabled[id];
  const shown = { "label-fields": label, "label-body": open?.lanes.company, accept: detection };
  for (const id in shown) byId(id).hidden = !shown[id];
  setText(byId("play"), playing === null ? "Play" : "Pause");
  setText(byId("selection"), label || detection ? describe(selected, open.errors) : "Nothing is selected");
  setText(byId("model-name"), open?.model?.name ?? "");
  if (label && document.activeElement !== byId("rename"))
    Object.assign(byId("rename"), { value: label.gesture }).setCustomValidity("");
  if (label) byId("label-body").value = label.body;
  const scored = byId("show-errors").checked && open?.model;
  if (scored) open.score();
  const missed = [...(open?.errors ?? [])].filter((item) => "end" in item).length;
  setText(byId("error-count"), scored && open.isScored ? `${missed} missed, ${open.errors.size - missed} false` : "");
}

function draw() {
  drawing = false;
  if (!open || byId("recordings-view").hidden) return;
  if (playing !== null) {
    timeline.seek(performance.now() / 1000 - playing);
    if (timeline.time >= open.summary.seconds) playing = null;
    changed();
  }
  timeline.draw();
  if (open.summary.video) followWithVideo(byId("video"), timeline.time);
  const bodies = open.bodiesAt(timeline.time);
  if (!bodies && !open.fault) return;
  const during = open.labelling.labels.filter(({ start, end }) => start <= timeline.time && timeline.time <= end);
  const about = ({ body }) => ({
    captions: during.filter((label) => label.body === body || !open.lanes.company).map(({ gesture }) => gesture),
    lines: [`body ${body}`],
  });
  stage.draw(open.summary.layout, bodies ?? [], about);
  explain(
    byId("editor-empty"),
    ...(bodies ? [bodies.length ? "" : "Nobody is tracked here"] : ["No frames", sentence(open.fault)]),
  );
}

function followWithVideo(video, time) {
  if (video.hidden) return;
  const adrift = Math.abs(video.currentTime - time) > (playing === null ? FRAME : VIDEO_DRIFT);
  if (adrift && !video.seeking && time < video.duration) video.currentTime = time;
  if (playing === null) video.pause();
  else if (video.paused && !video.ended) video.play().catch(() => {}); // a pause that comes first rejects it
}

function seek(time) {
  playing = null;
  timeline.seek(time);
}

function beforeDragging() {
  playing = null;
  byId("timeline").focus({ preventScroll: true }); // a new name goes to the label that is still selected
}

function step({ labelling }, event) {
  const by = (event.key === "ArrowLeft" ? -1 : 1) * (event.shiftKey ? 1 : FRAME);
  if (event.altKey) labelling.alter(labelling.label && labelling.shifted(labelling.label, by));
  seek(timeline.time + by);
}

function jump({ labelling, lanes }, items, direction) {
  labelling.selectNext(items, direction, timeline.time);
  if (!labelling.selected) return;
  lanes.active = lanes.laneOf(labelling.selected);
  seek(labelling.selected.start);
}

const everything = ({ labels, detections }) => [...labels, ...detections];

const buttons = {
  play: ({ summary }) =>
    (playing = playing === null ? performance.now() / 1000 - (timeline.time % summary.seconds || 0) : null),
  add({ labelling, lanes }) {
    seek(timeline.time);
    labelling.add({
      gesture: checkedName(byId("label-name")),
      start: timeline.time,
      end: timeline.time + 1,
      body: lanes.bodyAt(lanes.active, timeline.time),
    });
  },
  delete: ({ labelling }) => labelling.remove(),
  accept: ({ labelling }) => labelling.detection && labelling.accept(labelling.detection),
  "accept-all"({ labelling }) {
    const skipped = labelling.detections.length - labelling.acceptAll();
    if (skipped) toast(`Left out ${skipped} of ${labelling.detections.length}, where you have labels`);
  },
  undo: ({ labelling }) => labelling.undo(),
  redo: ({ labelling }) => labelling.redo(),
  async save(recording) {
    if ((await recording.save()) && open?.summary.library) await detect(); // the library has learnt from it
  },
  train: (recording) => learn(recording, "training", { held_out: byId("hold-out").checked ? recording.key : null }),
  copy: (recording) => learn(recording, `recordings/${recording.key}/copy`),
};

/** From the labels as they are on the screen. The timeline then shows the new model's errors. */
async function learn(recording, path, body) {
  if (recording.labelling.unsaved && !(await recording.save())) return;
  if (await runJob(path, body)) byId("show-errors").checked = true;
}

const keys = {
  " ": buttons.play,
  n: buttons.add,
  delete: buttons.delete,
  backspace: buttons.delete,
  a: buttons.accept,
  arrowleft: step,
  arrowright: step,
  arrowup: (recording) => jump(recording, everything(recording.labelling), -1),
  arrowdown: (recording) => jump(recording, everything(recording.labelling), 1),
  e: (recording, { shiftKey }) => jump(recording, [...recording.errors], shiftKey ? -1 : 1),
  home: () => seek(0),
  end: () => seek(Infinity),
  g: () => (byId("label-name").focus(), byId("label-name").select()),
  r: () => (byId("rename").focus(), byId("rename").select()),
  b: ({ lanes }) => (lanes.active = (lanes.active + 1) % lanes.all.length),
  i: ({ labelling }) => labelling.mark("start", timeline.time),
  o: ({ labelling }) => labelling.mark("end", timeline.time),
  p: ({ labelling }) => labelling.mark("point", timeline.time),
  "+": () => timeline.zoom(0.5),
  "=": () => timeline.zoom(0.5),
  "-": () => timeline.zoom(2),
  "ctrl z": (recording, { shiftKey }) => (shiftKey ? buttons.redo : buttons.undo)(recording),
  "ctrl y": buttons.redo,
  "ctrl s": buttons.save,
};

/** Whatever it throws is shown to the user. */
async function act(action, event) {
  try {
    const done = open && action(open, event);
    changed();
    await done;
  } catch (refusal) {
    complain(refusal);
  }
  changed();
}

addEventListener("keydown", (event) => {
  const name = (event.ctrlKey || event.metaKey ? "ctrl " : "") + event.key?.toLowerCase();
  const ownKey =
    event.target.matches("input[list], select") ||
    (event.target.matches("input, button, summary") && /^( |arrow)/.test(name));
  const editing = open && !byId("recordings-view").hidden && !byId("conflict").open;
  if (!editing || !Object.hasOwn(keys, name) || (ownKey && name !== "ctrl s")) return;
  event.preventDefault();
  byId("timeline").focus(); // a name that is being typed takes effect first
  act(keys[name], event);
});

for (const id in buttons) {
  byId(id).onclick = () => {
    byId("timeline").focus({ preventScroll: true });
    act(buttons[id]);
  };
}

for (const field of [byId("label-name"), byId("rename")]) {
  field.oninput = () => {
    const fault = field.value.trim() && faultIn(field);
    field.setCustomValidity(fault);
    if (fault) toast(fault, true);
    else byId("toast").hidden = true;
  };
  field.addEventListener("keydown", ({ key }) => key === "Enter" && byId("timeline").focus());
}
byId("rename").onchange = ({ target }) => act(({ labelling }) => labelling.alter({ gesture: checkedName(target) }));
byId("label-body").onchange = ({ target }) => act(({ labelling }) => labelling.alter({ body: Number(target.value) }));
byId("show-errors").onchange = () => act((recording) => recording.forgetErrors());
byId("files").onchange = ({ target }) => (location.hash = `recordings/${target.value}`);
byId("timeline").addEventListener("pointerdown", beforeDragging, { capture: true });
byId("timeline").ondblclick = () => act(buttons.accept);
byId("video").onloadeddata = byId("video").onseeked = ({ target }) => {
  target.hidden = !open?.summary.video;
  changed();
};
addEventListener("jobended", () => open && !byId("recordings-view").hidden && detect().catch(complain));
addEventListener("beforeunload", (event) => open?.labelling.unsaved && event.preventDefault());
new ResizeObserver(changed).observe(byId("editor-stage"));
