// The timeline: what part of the recording is in view, and what the mouse does to it.

import { SHORTEST } from "./labelling.js";
import { endOf } from "./lanes.js";
import { complain, rem } from "./page.js";
import { ROWS, describe, paint } from "./painting.js";

const GRIP = 7; // pixels
const FIRST_SPAN = 40; // seconds

export class Timeline {
  time = 0;
  left = 0; // the first second in view

  /** `newName` gives the gesture of a label that is drawn with the mouse, or throws why there is none. */
  constructor(canvas, recording, newName, changed) {
    const { labelling, lanes } = recording;
    Object.assign(this, { canvas, recording, labelling, lanes, newName, changed });
    this.span = Math.max(Math.min(labelling.seconds, FIRST_SPAN), 1);
    canvas.style.height = `${ROWS.overview + ROWS.ruler + ROWS.lane * lanes.all.length}rem`;
    lanes.showHeadings(`${ROWS.lane}rem`);
    canvas.onpointerdown = (event) => event.button === 0 && this.#grab(event);
    canvas.onpointermove = (event) => this.#hover(event);
    canvas.onwheel = (event) => {
      event.preventDefault();
      if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
        this.#scrollTo(this.left + (this.span * (event.deltaX || event.deltaY)) / 1000);
      else this.zoom(Math.exp(event.deltaY / 400), this.timeAt(event.offsetX));
      changed();
    };
  }

  close() {
    Object.assign(this.canvas, { onpointerdown: null, onpointermove: null, onwheel: null, title: "", width: 0 });
  }

  draw() {
    paint(this);
  }

  x = (time) => ((time - this.left) / this.span) * this.canvas.clientWidth;
  timeAt = (x) => this.left + (x / this.canvas.clientWidth) * this.span;
  #scrollTo(left) {
    this.left = Math.max(0, Math.min(left, this.labelling.seconds - this.span));
  }

  seek(time) {
    this.time = Math.max(0, Math.min(time, this.labelling.seconds));
    if (this.time < this.left || this.time > this.left + this.span) this.#scrollTo(this.time - this.span / 5);
  }

  zoom(factor, around = this.time) {
    const span = Math.max(1, Math.min(this.span * factor, this.labelling.seconds));
    const left = around - ((around - this.left) * span) / this.span;
    this.span = span;
    this.#scrollTo(left);
  }

  /** The row at a point, and in a lane the item there, and the edge of it. */
  #under({ offsetX: x, offsetY }) {
    const y = offsetY / rem() - ROWS.overview - ROWS.ruler;
    if (y < 0) return { row: y < -ROWS.ruler ? "overview" : "ruler" };
    const lane = Math.min(Math.floor(y / ROWS.lane), this.lanes.all.length - 1);
    const down = y - lane * ROWS.lane;
    const [row, share] =
      down < ROWS.labels ? ["labels", down / ROWS.labels] : ["detections", (down - ROWS.labels) / ROWS.detections];
    const beyond = ({ item }) => Math.max(this.x(item.start) - x, x - this.x(endOf(item)));
    const near = this.lanes.arranged(this.labelling[row])[lane].filter((each) => beyond(each) <= GRIP);
    const offLevel = ({ level, ends }) => level !== Math.floor(share * ends.length);
    const item = near.sort((a, b) => offLevel(a) - offLevel(b) || beyond(a) - beyond(b))[0]?.item;
    const wide = row === "labels" && item && this.x(item.end) - this.x(item.start) > 3 * GRIP;
    const edge =
      wide && ["start", "end", "point"].find((name) => item[name] !== null && Math.abs(this.x(item[name]) - x) <= GRIP);
    return { row, lane, item, edge };
  }

  #hover(event) {
    const { row, item, edge } = this.#under(event);
    this.canvas.style.cursor = edge ? "ew-resize" : item ? "pointer" : row === "labels" ? "crosshair" : "default";
    this.canvas.title = item ? describe(item, this.recording.errors) : "";
  }

  #grab(press) {
    const { row, lane, item, edge } = this.#under(press);
    const [labelling, from] = [this.labelling, this.timeAt(press.offsetX)];
    let dragging = false;
    const withBody = (span) => ({ ...span, body: this.lanes.bodyAt(lane, (span.start + span.end) / 2) });
    // Each step starts from the label as it was grabbed, so going too far and back leaves no trace.
    const drag = (time) => {
      const drawn = withBody({ start: Math.min(from, time), end: Math.max(from, time) });
      if (edge)
        labelling.alter({ ...item, [edge]: edge === "start" ? Math.min(time, item.end - SHORTEST) : time }, dragging);
      else if (item) labelling.alter(withBody(labelling.shifted(item, time - from)), dragging);
      else if (dragging) labelling.alter(drawn, true);
      else labelling.add({ gesture: this.newName(), ...drawn });
      dragging = true;
    };
    const follow = ({ offsetX: x }) => {
      const time = this.timeAt(x);
      if (row === "overview") {
        this.time = Math.max(0, Math.min(x / this.canvas.clientWidth, 1)) * labelling.seconds;
        this.#scrollTo(this.time - this.span / 2);
      } else this.seek(time);
      try {
        if (row === "labels" && (dragging || Math.abs(x - press.offsetX) > 3)) drag(time);
      } catch (refusal) {
        complain(refusal);
      }
      this.changed();
    };
    if (lane !== undefined) [labelling.selected, this.lanes.active] = [item ?? null, lane];
    this.canvas.setPointerCapture(press.pointerId);
    this.canvas.onpointermove = follow;
    this.canvas.onlostpointercapture = () => (this.canvas.onpointermove = (event) => this.#hover(event));
    follow(press);
  }
}
