// The timeline: draws only the stretch in view, so an hour costs no more than a minute. And the mouse on it.

import { surface } from "./page.js";

const LANES = { overview: [0, 0.11], ruler: [0.11, 0.42], labels: [0.42, 0.72], detections: [0.72, 1] }; // shares of the height
const TICKS = [0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 14400]; // seconds
const GRIP = 7; // pixels

export const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;
const hueOf = (name) => [...name].reduce((hue, letter) => (hue * 31 + 137 * letter.codePointAt(0)) % 359, 7);
const endOf = (item) => item.end ?? item.time;

export class Timeline {
  time = 0;
  #canvas;
  #left = 0;
  #span;

  /** `newName` gives the gesture of a label that is drawn with the mouse, or nothing if there is none yet. */
  constructor(canvas, labelling, { activity, activity_rate }, newName, changed) {
    Object.assign(this, { labelling, activity, rate: activity_rate, newName, changed });
    this.#canvas = canvas;
    this.#span = Math.max(Math.min(labelling.seconds, 40), 1);
    canvas.onpointerdown = (event) => this.#grab(event);
    canvas.onpointermove = (event) => this.#hover(event);
    canvas.ondblclick = () => labelling.detection && (labelling.accept([labelling.detection]), changed());
    canvas.onwheel = (event) => {
      event.preventDefault();
      if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.#scrollTo(this.#left + (this.#span * (event.deltaX || event.deltaY)) / 1000);
      else this.zoom(Math.exp(event.deltaY / 400), this.#timeAt(event.offsetX));
      changed();
    };
  }

  #x = (time) => ((time - this.#left) / this.#span) * this.#canvas.clientWidth;
  #timeAt = (x) => this.#left + (x / this.#canvas.clientWidth) * this.#span;
  #scrollTo(left) { this.#left = Math.max(0, Math.min(left, this.labelling.seconds - this.#span)); }

  seek(time) {
    this.time = Math.max(0, Math.min(time, this.labelling.seconds));
    if (this.time < this.#left || this.time > this.#left + this.#span) this.#scrollTo(this.time - this.#span / 5);
  }

  zoom(factor, around = this.time) {
    const span = Math.max(1, Math.min(this.#span * factor, this.labelling.seconds));
    const left = around - ((around - this.#left) * span) / this.#span;
    this.#span = span;
    this.#scrollTo(left);
  }

  #under({ offsetX: x, offsetY: y }) {
    const lane = Object.keys(LANES).find((name) => y / this.#canvas.clientHeight < LANES[name][1]) ?? "detections";
    const items = (this.labelling[lane] ?? []).filter((each) => this.#x(each.start) - GRIP <= x && x <= this.#x(endOf(each)) + GRIP);
    const item = items.find((each) => each === this.labelling.selected) ?? items.at(-1);
    const wide = lane === "labels" && item && this.#x(item.end) - this.#x(item.start) > 3 * GRIP;
    const edge = wide && ["start", "end", "point"].find((name) => item[name] !== null && Math.abs(this.#x(item[name]) - x) <= GRIP);
    return { lane, item, edge };
  }

  #hover(event) {
    const { lane, item, edge } = this.#under(event);
    this.#canvas.style.cursor = edge ? "ew-resize" : item ? "pointer" : lane === "labels" ? "crosshair" : "default";
  }

  #grab(press) {
    const { lane, item, edge } = this.#under(press);
    const [labelling, from] = [this.labelling, this.#timeAt(press.offsetX)];
    let dragging = false;
    const follow = ({ offsetX: x }) => {
      const time = this.#timeAt(x);
      if (lane === "overview") {
        this.time = Math.max(0, Math.min(x / this.#canvas.clientWidth, 1)) * labelling.seconds;
        this.#scrollTo(this.time - this.#span / 2);
      } else this.seek(time);
      if (lane === "labels" && (dragging || Math.abs(x - press.offsetX) > 3)) {
        const drawn = { start: Math.min(from, time), end: Math.max(from, time) };
        if (item) labelling.alter(edge ? { [edge]: edge === "start" ? Math.min(time, item.end) : time } : labelling.shifted(item, time - from), dragging);
        else if (dragging) labelling.alter(drawn, true);
        else if (this.newName()) labelling.add({ gesture: this.newName(), ...drawn });
        dragging = true;
      }
      this.changed();
    };
    if (lane in labelling) labelling.selected = item ?? null;
    this.#canvas.setPointerCapture(press.pointerId);
    this.#canvas.onpointermove = follow;
    this.#canvas.onlostpointercapture = () => (this.#canvas.onpointermove = (event) => this.#hover(event));
    follow(press);
  }

  draw() {
    const { pen, width, height, rem } = surface(this.#canvas);
    const band = (name) => [LANES[name][0] * height, (LANES[name][1] - LANES[name][0]) * height];
    pen.font = `600 ${0.8 * rem}px system-ui, sans-serif`;
    pen.textBaseline = "middle";
    this.#drawOverview(pen, width, ...band("overview"));
    this.#drawRuler(pen, width, ...band("ruler"));
    this.#drawLane(pen, width, "Labels: drag here to add one", this.labelling.labels, ...band("labels"));
    this.#drawLane(pen, width, "What the model detects: double-click to accept", this.labelling.detections, ...band("detections"));
    const [x, top] = [this.#x(this.time), band("ruler")[0]];
    pen.fillStyle = "#eef3f9";
    pen.fillRect(x - 1, top, 2, height);
    const left = Math.min(x, width - 4.2 * rem);
    pen.fillRect(left, top, 4.2 * rem, 1.25 * rem);
    pen.fillStyle = "#0d1219";
    pen.fillText(clock(this.time), left + 0.35 * rem, top + 0.68 * rem);
  }

  #drawOverview(pen, width, top, height) {
    const scale = width / Math.max(this.labelling.seconds, 1);
    pen.fillStyle = "#101620";
    pen.fillRect(0, top, width, height);
    pen.fillStyle = "#35465e";
    pen.fillRect(this.#left * scale, top, Math.max(this.#span * scale, 4), height);
    pen.fillStyle = "#4fd6b0";
    for (const { start, end } of this.labelling.labels) pen.fillRect(start * scale, top + height / 3, Math.max((end - start) * scale - 1, 0.5), height / 3);
  }

  #drawRuler(pen, width, top, height) {
    pen.fillStyle = "#2f4360";
    for (let x = 0; x < width; x += 2) {
      const [first, last] = [this.#timeAt(x), this.#timeAt(x + 2)].map((time) => Math.floor(time * this.rate));
      let most = 0;
      for (let at = first; at <= last && at < this.activity.length; at++) most = Math.max(most, this.activity[at]);
      const tall = 0.75 * height * Math.min(Math.sqrt(most / 600), 1);
      pen.fillRect(x, top + height - tall, 2, tall);
    }
    const step = TICKS.find((seconds) => (seconds / this.#span) * width > 90) ?? TICKS.at(-1);
    pen.fillStyle = "#97a6ba";
    for (let tick = Math.ceil(this.#left / step); tick * step <= this.#left + this.#span; tick++) {
      pen.fillRect(this.#x(tick * step), top, 1, height / 4);
      pen.fillText(clock(tick * step).replace(/\.0$/, ""), this.#x(tick * step) + 5, top + height / 5);
    }
  }

  #drawLane(pen, width, title, items, top, height) {
    pen.fillStyle = "#2a3545";
    pen.fillRect(0, top, width, 1);
    pen.fillStyle = "#7f8ea3";
    pen.fillText(title, 8, top + 0.17 * height);
    const [y, tall] = [top + 0.34 * height, 0.56 * height];
    for (const item of items) {
      const [left, right] = [this.#x(item.start), this.#x(endOf(item))];
      if (right < 0 || left > width) continue;
      const [wide, isLabel] = [Math.max(right - left - 1, 1), "end" in item];
      pen.fillStyle = `hsl(${hueOf(item.gesture)} ${isLabel ? "62% 68%" : "35% 32%"})`;
      pen.fillRect(left, y, wide, tall);
      if (item === this.labelling.selected) {
        Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3 }).strokeRect(left, y, wide, tall);
      }
      if (wide < 28) continue;
      pen.fillStyle = isLabel ? "#0d1219" : "#eef3f9";
      if (item.point != null) pen.fillRect(this.#x(item.point) - 1.5, y + 0.72 * tall, 3, 0.28 * tall);
      const fits = Math.floor((item.gesture.length * (wide - 8)) / pen.measureText(item.gesture).width);
      pen.fillText(fits < item.gesture.length ? `${item.gesture.slice(0, Math.max(fits - 1, 1))}…` : item.gesture, left + 5, y + tall / 2);
    }
  }
}
