// What every view needs. Names from users only ever go into textContent, never into markup.

export const STOPPED = "The monitor has stopped: start it again with gestured monitor";
export const INK = {
  ground: "#0d1219",
  line: "#2a3545",
  text: "#eef3f9",
  dim: "#97a6ba",
  good: "#4fd6b0",
  bad: "#ff7d84",
};
const BODY_COLOURS = ["#4fd6b0", "#6aa9ff", "#ffc14d", "#ff8fb3", "#b79cff", "#8fe36b"];

export const byId = (id) => document.getElementById(id);
export const colourOf = (body) => BODY_COLOURS.at((body - 1) % BODY_COLOURS.length);
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Leaves an unchanged text alone, so that a screen reader does not say it again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** A refusal is thrown as an Error with the server's words and its `status`. */
export async function ask(path, method = "GET", body = undefined) {
  const request = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Error(STOPPED);
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

let toastTimer;
export function toast(text, bad = false) {
  const box = Object.assign(byId("toast"), { textContent: sentence(text), hidden: false, className: bad ? "bad" : "" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), bad ? 7000 : 2500);
}

export const complain = (error) => toast(error.message, true);

/** Shows why a stage is empty; with no title, hides the notice. */
export function explain(notice, title = "", advice = "") {
  notice.hidden = !title;
  setText(notice.firstChild, title);
  setText(notice.lastChild, advice);
}

export function suggest(list, names) {
  list.replaceChildren(...[...new Set(names)].map((value) => element("option", { value })));
}

/** Resolves to the value of the button that closes it, or to "" for Escape. */
export function answerTo(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

/** A cleared context that draws in CSS pixels. */
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return { pen, width, height };
}

export const font = (pixels) => `600 ${pixels}px system-ui, sans-serif`;

export function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

export const setup = await ask("setup");
