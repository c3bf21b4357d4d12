// The recording that is open in the editor, and all that it exchanges with the server.

import { Labelling } from "./labelling.js";
import { Lanes } from "./lanes.js";
import { answerTo, ask, byId, complain, pause, toast } from "./page.js";

const PAGES_KEPT = 30;
const AT_ONCE = 3; // pages of frames that are fetched together; scrubbing would ask for hundreds
const RETRY = 1000; // ms
const CONFLICT = 409;

export class Recording {
  errors = new Set(); // the missed labels and the false detections
  model = null; // its `name` and `gestures`, once the detections have come
  fault = ""; // why frames are not coming
  #pages = new Map();
  #loading = 0;
  #saving = null;
  #scored = []; // the labels and detections that `errors` is about
  #scoring = false;

  /** `changed` is called whenever something has arrived. */
  constructor(key, summary, changed) {
    Object.assign(this, { key, summary, changed });
    this.lanes = new Lanes(
      summary.lanes,
      summary.labels.some(({ body }) => body === null),
    );
    this.labelling = new Labelling(summary.labels, summary.seconds, this.lanes.company);
  }

  /** A recording without a labels file can be saved with no labels, which marks it as background. */
  get savable() {
    return this.labelling.unsaved || !this.summary.labelled;
  }
  get isScored() {
    return this.#scored.length > 0 && !this.#scoring;
  }

  #ask = (path, ...request) => ask(`recordings/${this.key}${path}`, ...request);

  /** The skeletons at a time, or nothing while they are fetched. */
  bodiesAt(time) {
    const page = Math.floor(time / this.summary.page);
    const [frames] = [page, page + 1].map((each) => this.#page(each));
    return frames && (frames.findLast((frame) => frame.time <= time + 1e-3 && frame.time > time - 0.5)?.bodies ?? []);
  }

  #page(page) {
    if (!this.#pages.has(page) && this.#loading < AT_ONCE) this.#fetch(page);
    return this.#pages.get(page);
  }

  async #fetch(page) {
    this.#pages.set(page, null);
    if (this.#pages.size > PAGES_KEPT) this.#pages.delete(this.#pages.keys().next().value);
    this.#loading++;
    try {
      this.#pages.set(page, await this.#ask(`/frames/${page}`));
      this.fault = "";
    } catch (error) {
      this.fault = error.message;
      await pause(RETRY);
      this.#pages.delete(page);
    }
    this.#loading--;
    this.changed();
  }

  async detect() {
    this.model = null; // the server may have another by now, and it counts the errors
    this.changed();
    const { events, ...model } = await this.#ask("/detections");
    [this.labelling.detections, this.model] = [events, model];
    this.changed();
  }

  /** Brings `errors` up to date, if it is not. They are counted by the server, as `evaluate` counts them. */
  async score() {
    const { labels, detections } = this.labelling;
    if (this.#scoring || !this.model || (labels === this.#scored[0] && detections === this.#scored[1])) return;
    [this.#scoring, this.#scored] = [true, [labels, detections]];
    const found = await this.#ask("/errors", "POST", { labels }).catch(complain);
    this.errors = new Set(
      found && [...found.missed.map((at) => labels[at]), ...found.false.map((at) => detections[at])].filter(Boolean),
    );
    this.#scoring = false;
    this.changed();
  }

  forgetErrors() {
    [this.errors, this.#scored] = [new Set(), []];
  }

  /** Resolves to whether the labels are now in the file. A call made during another waits for it. */
  async save() {
    while (this.#saving) await this.#saving;
    if (!this.savable) return true;
    this.#saving = this.#put().catch(complain);
    const saved = await this.#saving;
    this.#saving = null;
    this.changed();
    return Boolean(saved);
  }

  async #put() {
    const { labels } = this.labelling;
    try {
      const { version, file } = await this.#ask("/labels", "PUT", { labels, version: this.summary.version });
      Object.assign(this.summary, { version, labelled: true });
      this.labelling.markSaved(labels);
      toast(`Saved ${file}`);
      return true;
    } catch (error) {
      if (error.status !== CONFLICT) throw error;
      return (await this.#settle(error.message)) && this.#put();
    }
  }

  async #settle(conflict) {
    const theirs = await this.#ask("");
    byId("conflict-text").textContent =
      `${conflict}. Labels in the file: ${theirs.labels.length}. On this page: ${this.labelling.labels.length}.`;
    const choice = await answerTo(byId("conflict"));
    if (choice === "merge") this.labelling.merge(theirs.labels);
    if (choice) this.summary.version = theirs.version;
    return choice;
  }
}
