// Builds elements. Strings only ever become text nodes, so no document or query can inject markup.

import { call } from "./api.js";

export const byId = (id) => document.getElementById(id);

/** `h("a.link", {href, onclick}, child, ...)`. Absent attributes and children are skipped. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value); // the CSP forbids the attribute
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** The server offers only http and https addresses. */
export const outward = (href, text) => h("a", { href, target: "_blank", rel: "noopener noreferrer" }, text);

/** An expander that asks the server whenever it is opened. `show` is given its panel and the answer. */
export function onDemand(kind, label, path, body, show) {
  const panel = h("div.panel", { tabindex: "0" });
  const load = () => {
    fill(panel, "Loading…");
    const onSlow = () => fill(panel, "The server has not answered yet.");
    call(path, body, { onSlow }).then((answer) => show(panel, answer), (error) => fill(panel, error.message));
  };
  return h(`details.${kind}`, { ontoggle: (event) => event.target.open && load() }, h("summary", {}, label), panel);
}

export const counted = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
