// What every view needs. Names from users only ever go into textContent, never into markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function ask(path, method = "GET", body = undefined) {
  const request = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Error("The monitor has stopped: start it again with gestured monitor");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

let toastTimer;
export function toast(text, bad = false) {
  const box = Object.assign(byId("toast"), { textContent: sentence(text), hidden: false, className: bad ? "bad" : "" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), bad ? 7000 : 2500);
}

export const complain = (error) => toast(error.message, true);
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Shows why a stage is empty; with no title, hides the notice. */
export function explain(notice, title = "", advice = "") {
  notice.hidden = !title;
  if (notice.firstChild.textContent !== title) notice.firstChild.textContent = title;
  if (notice.lastChild.textContent !== advice) notice.lastChild.textContent = advice;
}

export function suggestNames(names) {
  byId("names").replaceChildren(...[...new Set(names)].map((value) => element("option", { value })));
}

/** A cleared context that draws in CSS pixels. */
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return { pen, width, height, rem: parseFloat(getComputedStyle(document.documentElement).fontSize) };
}

export const setup = await ask("setup");
