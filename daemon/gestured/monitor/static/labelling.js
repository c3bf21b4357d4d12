// One recording's labels as they are being edited, with undo. Lists and labels are never changed in place.

const SHORTEST = 0.1; // seconds
const AFTER_EVENT = 0.5; // seconds that an accepted detection goes on for: an event comes before the end

export class Labelling {
  #past = [];
  #future = [];
  #saved;
  detections = [];
  selected = null; // a label or a detection

  constructor(labels, seconds) {
    this.labels = this.#saved = labels;
    this.seconds = seconds;
  }

  get unsaved() { return this.labels !== this.#saved; }
  get canUndo() { return this.#past.length > 0; }
  get label() { return this.labels.includes(this.selected) ? this.selected : null; }
  get detection() { return this.detections.includes(this.selected) ? this.selected : null; }

  markSaved(labels) { this.#saved = labels; }

  #change(labels, selected, continued = false) {
    if (!continued) this.#past.push([this.labels, this.selected]);
    this.#future = [];
    Object.assign(this, { labels, selected });
  }

  #fitted({ gesture, start, end, point = null }) {
    start = Math.max(0, Math.min(start, this.seconds - SHORTEST));
    end = Math.min(this.seconds, Math.max(end, start + SHORTEST));
    return { gesture, start, end, point: point === null ? null : Math.max(0, Math.min(point, this.seconds)) };
  }

  add(...labels) {
    const added = labels.map((label) => this.#fitted(label));
    if (added.length) this.#change([...this.labels, ...added], added.at(-1));
  }

  /** `continued` makes it part of the last change, as the steps of one drag are. */
  alter(fields, continued = false) {
    if (!this.label) return;
    const altered = this.#fitted({ ...this.label, ...fields });
    this.#change(this.labels.map((label) => (label === this.selected ? altered : label)), altered, continued);
  }

  shifted(label, seconds) {
    const by = Math.max(-label.start, Math.min(seconds, this.seconds - label.end));
    return { start: label.start + by, end: label.end + by, point: label.point === null ? null : label.point + by };
  }

  remove() {
    if (this.label) this.#change(this.labels.filter((label) => label !== this.selected), null);
  }

  /** Those that a label covers already are left out. */
  accept(detections) {
    const covered = ({ gesture, time }) => this.labels.some((label) => label.gesture === gesture && label.start <= time && time <= label.end + 1 / 3);
    this.add(...detections.filter((each) => !covered(each)).map(({ gesture, start, time }) => ({ gesture, start, end: time + AFTER_EVENT })));
  }

  undo() { this.#travel(this.#past, this.#future); }
  redo() { this.#travel(this.#future, this.#past); }

  #travel(from, to) {
    if (!from.length) return;
    to.push([this.labels, this.selected]);
    [this.labels, this.selected] = from.pop();
  }

  /** Selects the label or detection after (1) or before (-1) the selected one, or else the given moment. */
  selectNext(direction, time) {
    const all = [...this.labels, ...this.detections].sort((a, b) => direction * (a.start - b.start));
    const at = all.indexOf(this.selected);
    this.selected = (at < 0 ? all.find((each) => direction * (each.start - time) >= 0) : all[at + 1]) ?? this.selected;
  }
}
