// Teaching and corrections. The server leads; this shows its prompts, large and with a sound.

import { ask, byId, complain, sentence } from "./page.js";

const PITCHES = { countdown: 440, perform: 880, ordinary: 330, done: 1175, failed: 165 }; // Hz
let audio;
let sounded = "";
let busy = false;

function beep(stage, big) {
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

function promptOf({ busy, prompt, result, failed, warnings }) {
  if (busy) return prompt ?? { stage: "waiting", big: "…", text: "One moment" };
  const text = [result, ...warnings.map((warning) => `Warning: ${warning}`)].map(sentence).join("\n");
  return { stage: failed ? "failed" : "done", big: failed ? "✗" : "✓", text };
}

function show(state) {
  busy = state.busy;
  const { stage, big, text } = promptOf(state);
  Object.assign(byId("lesson"), { hidden: !busy && !state.result, className: stage });
  byId("lesson-big").textContent = big;
  Object.assign(byId("lesson-text"), { textContent: text, className: text.length > 100 ? "long" : "" });
  Object.assign(byId("lesson-bar"), { hidden: state.trained === null, value: state.trained ?? 0 });
  Object.assign(byId("lesson-close"), { textContent: busy ? "Cancel" : "Close", disabled: state.trained !== null });
  if (!byId("lesson").hidden) beep(stage, big + busy);
  if (busy) setTimeout(() => ask("lesson").then(show, complain), 100);
  else if (!state.failed && !state.warnings.length) setTimeout(() => (byId("lesson").hidden ||= !busy), 2500);
}

byId("teach").onsubmit = (submission) => {
  submission.preventDefault();
  byId("toast").hidden = true;
  ask("lesson", "POST", { name: byId("teach-name").value, either_side: byId("teach-either").checked }).then(show, complain);
};

byId("lesson-close").onclick = () => (busy ? ask("lesson", "DELETE").catch(complain) : (byId("lesson").hidden = true));

export function offerCorrection({ body, start, time }) {
  const dialog = byId("wrong");
  dialog.returnValue = "";
  dialog.onclose = () => {
    const name = dialog.returnValue === "gesture" ? byId("wrong-name").value : dialog.returnValue;
    if (dialog.returnValue) ask("correction", "POST", { body, start, time, name }).then(show, complain);
  };
  dialog.showModal();
}

ask("lesson").then((state) => state.busy && show(state));
