// Lessons, corrections, changes to the library and training. The server leads; this shows how far it has come.

import { ask, byId, colourOf, complain, pause, sentence, setText } from "./page.js";

const POLL = 100; // ms
const PITCHES = { countdown: 440, perform: 880, ordinary: 330, done: 1175, failed: 165 }; // Hz
const running = new Set(); // the requests of this page that have not ended
let state = { busy: false };
let audio;
let sounded = "";

/** The prompt of the lesson that is under way, if one is. */
export const lessonPrompt = () => (state.busy ? state.prompt : null);

/** Resolves, when the job has ended, to whether it succeeded. */
export async function runJob(path, body = {}) {
  const request = JSON.stringify([path, body]);
  if (running.has(request)) return false; // the second half of a double click
  running.add(request);
  byId("toast").hidden = true;
  try {
    return await follow(await ask(path, "POST", body));
  } catch (refusal) {
    complain(refusal);
    return false;
  } finally {
    running.delete(request);
  }
}

async function follow(first) {
  show(first);
  while (state.busy) {
    await pause(POLL);
    show(await ask("job").catch((error) => ({ busy: false, failed: true, text: error.message, warnings: [] })));
  }
  dispatchEvent(new Event("jobended"));
  return Boolean(state.saved);
}

function show(next) {
  const { busy, failed, warnings, progress, saved, undo, text } = (state = next);
  const className = busy ? "busy" : failed ? "failed" : warnings.length ? "warned" : "";
  Object.assign(byId("job"), { hidden: false, className });
  setText(byId("job-text"), [sentence(text), ...warnings.map((warning) => `Warning: ${warning}`)].join("\n"));
  Object.assign(byId("job-bar"), { hidden: !busy || progress === null, value: progress ?? 0 });
  byId("job-undo").hidden = !undo;
  setText(byId("job-close"), busy && !saved ? "Cancel" : "Close");
  showPrompt(lessonPrompt());
}

function showPrompt(prompt) {
  if (prompt && byId("lesson").hidden) {
    scrollTo(0, 0);
    byId("job-close").focus();
  }
  Object.assign(byId("lesson"), { hidden: !prompt, className: prompt?.stage ?? "" });
  if (!prompt) return;
  setText(byId("lesson-big"), prompt.big);
  setText(byId("lesson-text"), prompt.text);
  setText(byId("lesson-watching"), prompt.watching);
  byId("lesson-watching").style.color = colourOf(prompt.body);
  beep(prompt);
}

function beep({ stage, big }) {
  if (sounded === stage + big || !PITCHES[stage]) return;
  sounded = stage + big;
  audio ??= new AudioContext();
  const tone = new OscillatorNode(audio, { frequency: PITCHES[stage] });
  const volume = new GainNode(audio, { gain: 0.25 });
  volume.gain.setTargetAtTime(0, audio.currentTime + (stage === "perform" ? 0.3 : 0.08), 0.03);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.6);
}

byId("job-close").onclick = () =>
  state.busy && !state.saved ? ask("job", "DELETE").catch(complain) : (byId("job").hidden = true);
byId("job-undo").onclick = () => runJob("library/undo", { what: state.undo });
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && lessonPrompt() && !document.querySelector("dialog[open]")) byId("job-close").click();
});

ask("job").then((current) => current.busy && follow(current), complain);
