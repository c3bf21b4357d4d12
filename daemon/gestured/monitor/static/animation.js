// Plays a few seconds of skeletons over and over, for as long as its canvas is on show.

import { Stage } from "./stage.js";

export class Animation {
  #canvas;
  #current = null;

  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** Takes the server's answer, or the promise of it. A later call replaces an earlier one at once. */
  async play(answer) {
    const stage = (this.#current = new Stage(this.#canvas));
    stage.draw("", []);
    const { layout, frames } = await answer;
    const began = performance.now();
    let shown = null;
    const draw = () => {
      if (stage !== this.#current || !this.#canvas.clientWidth) return;
      requestAnimationFrame(draw);
      const time = frames[0].time + (((performance.now() - began) / 1000) % (frames.at(-1).time - frames[0].time) || 0);
      const frame = frames.findLast((each) => each.time <= time);
      if (frame !== shown) stage.draw(layout, frame.bodies, () => ({}));
      shown = frame;
    };
    if (frames.length) draw();
  }
}
