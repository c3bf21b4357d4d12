// The address names the view and what is open in it, as in #gestures/wave, so a reload comes back to the same place.

import { showEditor } from "./editor.js";
import { showGestures } from "./gestures.js";
import "./live.js";
import { byId, complain } from "./page.js";

const views = { live: async () => {}, gestures: showGestures, recordings: showEditor };

async function route() {
  const [named, item = ""] = location.hash.slice(1).split("/");
  const view = Object.hasOwn(views, named) ? named : "live";
  for (const name in views) {
    byId(`${name}-view`).hidden = name !== view;
    document.querySelector(`header a[href="#${name}"]`).ariaCurrent = name === view ? "page" : null;
  }
  await views[view](decodeURIComponent(item));
}

addEventListener("hashchange", () => route().catch(complain));
route().catch(complain);
