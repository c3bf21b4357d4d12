import { showEditor } from "./editor.js";
import "./live.js";
import { byId } from "./page.js";

function route() {
  const view = location.hash === "#recordings" ? "recordings" : "live";
  for (const name of ["live", "recordings"]) {
    byId(name).hidden = name !== view;
    document.querySelector(`nav a[href="#${name}"]`).ariaCurrent = name === view ? "page" : null;
  }
  if (view === "recordings") showEditor();
}

addEventListener("hashchange", route);
route();
