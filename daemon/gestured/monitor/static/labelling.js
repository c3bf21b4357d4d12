// One recording's labels as they are being edited, with undo. Lists and labels are never changed in place.
// A change that would not be what the user meant throws an Error that says why, and changes nothing.

export const SHORTEST = 0.1; // seconds
const AFTER_EVENT = 0.5; // seconds that an accepted detection goes on for: an event comes before the end
const LATE = 1 / 3; // seconds after a label's end in which an event still belongs to it
const SAME = 0.02; // seconds; less than a frame

const sameBody = (one, other) => one.body === other.body || one.body === null || other.body === null;
const keyOf = ({ gesture, start, end, point, body }) =>
  JSON.stringify([gesture, body, ...[start, end, point].map((time) => time?.toFixed(3))]);
const near = (one, other) => Math.abs(one - other) < SAME;
const duplicates = (one, other) =>
  sameBody(one, other) && near(one.start, other.start) && (one.gesture === other.gesture || near(one.end, other.end));
const rounded = (seconds) => Number(seconds.toFixed(3));
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

export class Labelling {
  #past = [];
  #future = [];
  #saved;
  detections = [];
  selected = null; // a label or a detection

  /** With `company`, people are in view together, so an accepted detection has to say whose it is. */
  constructor(labels, seconds, company) {
    this.labels = this.#saved = labels;
    Object.assign(this, { seconds, company });
  }

  get unsaved() {
    return this.labels !== this.#saved;
  }
  get canUndo() {
    return this.#past.length > 0;
  }
  get canRedo() {
    return this.#future.length > 0;
  }
  get label() {
    return this.labels.includes(this.selected) ? this.selected : null;
  }
  get detection() {
    return this.detections.includes(this.selected) ? this.selected : null;
  }

  markSaved(labels) {
    this.#saved = labels;
  }

  #change(labels, selected, continued = false) {
    if (!continued) this.#past.push([this.labels, this.selected]);
    this.#future = [];
    Object.assign(this, { labels, selected });
  }

  /** Inside the recording, with its action point inside it. */
  #fitted({ gesture, start, end, point = null, body }) {
    start = rounded(clamp(start, 0, this.seconds - SHORTEST));
    end = rounded(Math.min(this.seconds, Math.max(end, start + SHORTEST)));
    return { gesture, start, end, point: point === null ? null : rounded(clamp(point, start, end)), body };
  }

  add(fields) {
    const label = this.#fitted(fields);
    const under = this.labels.find((each) => duplicates(each, label));
    if (under) throw new Error(`There is a label ${under.gesture} here already`);
    this.#change([...this.labels, label], label);
  }

  /** Of the selected label. `continued` makes it part of the last change, as the steps of one drag are. */
  alter(fields, continued = false) {
    if (!this.label) throw new Error("Select a label first");
    const altered = ["start", "end", "point"].some((time) => time in fields)
      ? this.#fitted({ ...this.label, ...fields })
      : { ...this.label, ...fields };
    this.#change(
      this.labels.map((label) => (label === this.selected ? altered : label)),
      altered,
      continued,
    );
  }

  /** Puts the selected label's start, end or point at a time. A point that is there already is taken away. */
  mark(field, time) {
    const { start, end, point } = this.label ?? {};
    if (field === "start" && time > end - SHORTEST)
      throw new Error("A label cannot start after its end: move the end first, with O");
    if (field === "end" && time < start + SHORTEST)
      throw new Error("A label cannot end before its start: move the start first, with I");
    if (field === "point" && (time < start - SAME || time > end + SAME))
      throw new Error("An action point has to be inside its label");
    this.alter({ [field]: field === "point" && rounded(time) === point ? null : time });
  }

  shifted(label, seconds) {
    const by = clamp(seconds, -label.start, this.seconds - label.end);
    return { start: label.start + by, end: label.end + by, point: label.point === null ? null : label.point + by };
  }

  remove() {
    if (this.label)
      this.#change(
        this.labels.filter((label) => label !== this.selected),
        null,
      );
  }

  #labelOf = ({ gesture, start, time, body }) =>
    this.#fitted({ gesture, start, end: time + AFTER_EVENT, body: this.company ? body : null });
  #over = (detection) =>
    this.labels.filter(
      (label) => sameBody(label, detection) && label.start <= detection.time && detection.time <= label.end + LATE,
    );

  accept(detection) {
    if (this.#over(detection).some(({ gesture }) => gesture === detection.gesture))
      throw new Error(`There is a label ${detection.gesture} here already`);
    this.add(this.#labelOf(detection));
  }

  /** Where there is a label, under whatever name, the user has spoken already. Returns how many were added. */
  acceptAll() {
    const added = this.detections.filter((each) => !this.#over(each).length).map(this.#labelOf);
    if (added.length) this.#change([...this.labels, ...added], null);
    return added.length;
  }

  /** Applies the changes made here since the last save to the labels that someone else has saved meanwhile. */
  merge(theirs) {
    const [saved, mine, other] = [this.#saved, this.labels, theirs].map((labels) => new Set(labels.map(keyOf)));
    const kept = theirs.filter((label) => mine.has(keyOf(label)) || !saved.has(keyOf(label)));
    this.#change(
      [...kept, ...this.labels.filter((label) => !saved.has(keyOf(label)) && !other.has(keyOf(label)))],
      null,
    );
    this.#saved = theirs;
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }
  redo() {
    this.#travel(this.#future, this.#past);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push([this.labels, this.selected]);
    [this.labels, this.selected] = from.pop();
  }

  /** Selects the item after (1) or before (-1) the selected one, or else the given moment. */
  selectNext(items, direction, time) {
    const all = items.toSorted((a, b) => a.start - b.start);
    if (direction < 0) all.reverse();
    const at = all.indexOf(this.selected);
    this.selected = (at < 0 ? all.find((each) => direction * (each.start - time) >= 0) : all[at + 1]) ?? this.selected;
  }
}
