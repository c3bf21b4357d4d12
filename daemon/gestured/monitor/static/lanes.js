// Whom the labels are about: the timeline's lanes, one for each person, and where in them each item lies.

import { byId, colourOf, element } from "./page.js";

export const endOf = (item) => item.end ?? item.time;

export class Lanes {
  #laneOfBody;
  #arranged = new WeakMap();

  /** Each lane lists the bodies that take turns in it. `unclear` adds one for labels that name no body. */
  constructor(lanes, unclear) {
    this.company = lanes.length > 1;
    this.all = (this.company && unclear) || !lanes.length ? [...lanes, []] : lanes;
    this.bodies = lanes.flat().map(({ body }) => body);
    this.#laneOfBody = new Map(lanes.flatMap((lane, index) => lane.map(({ body }) => [body, index])));
  }

  /** The lane in which the keyboard adds a label. */
  get active() {
    return [...byId("lanes").querySelectorAll("input")].findIndex((radio) => radio.checked);
  }
  set active(lane) {
    byId("lanes").querySelectorAll("input")[lane].checked = true;
  }

  showHeadings(height) {
    const heading = (lane, index) => {
      const title = lane.length > 1 ? `${lane.length} bodies` : lane.length ? `Body ${lane[0].body}` : "Whose?";
      const made = element(
        "label",
        {},
        element("input", { type: "radio", name: "lane", checked: !index }),
        title,
        element("small", {}, "detected"),
      );
      Object.assign(made.style, { height, color: lane.length ? colourOf(lane[0].body) : "" });
      return made;
    };
    byId("lanes").replaceChildren(...this.all.map(heading));
  }

  laneOf = ({ body }) => this.#laneOfBody.get(body) ?? this.all.length - 1;

  /** The body for a new label. It needs none if nobody else is ever in view. */
  bodyAt(lane, time) {
    const away = ({ start, end }) => Math.max(start - time, time - end);
    return this.company ? (this.all[lane].toSorted((a, b) => away(a) - away(b))[0]?.body ?? null) : null;
  }

  /** For each lane, its items in the order of time. Those that overlap get a `level` each, so that none is hidden. */
  arranged(items) {
    if (!this.#arranged.has(items)) {
      const groups = Object.groupBy(
        items.toSorted((a, b) => a.start - b.start),
        this.laneOf,
      );
      this.#arranged.set(
        items,
        this.all.map((_, lane) => stacked(groups[lane] ?? [])),
      );
    }
    return this.#arranged.get(items);
  }
}

/** `ends` is shared by the items that overlap, and has an entry for each of their levels. */
function stacked(items) {
  let ends = [];
  return items.map((item) => {
    if (ends.every((end) => end <= item.start)) ends = [];
    const free = ends.findIndex((end) => end <= item.start);
    const level = free < 0 ? ends.length : free;
    ends[level] = endOf(item);
    return { item, level, ends };
  });
}
