// Completions of the word being typed, in a list under the search box.

import { call } from "./api.js";
import { byId, fill, h } from "./dom.js";

const box = byId("query");
const list = byId("suggestions");
let request = null;

/** `take` is called once a completion has been put in the box. */
export async function suggest(chosen, take) {
  request?.abort();
  const { signal } = (request = new AbortController());
  const q = box.value;
  // A failure is not shown, since the search that goes with it says the same.
  const found = q.trim() && (await call("ui/suggest", { q, chosen }, { signal }).catch(() => null));
  if (signal.aborted) return;
  if (!found || document.activeElement !== box) return closeSuggestions();
  const option = (text, at) => {
    const onclick = () => {
      box.value = text;
      closeSuggestions();
      take();
    };
    const typed = text.startsWith(q) ? q : "";
    return h("li", { id: `suggestion-${at}`, role: "option", onclick }, typed, h("b", {}, text.slice(typed.length)));
  };
  fill(list, found.map(option));
  select(null);
}

export function closeSuggestions() {
  request?.abort();
  fill(list);
  select(null);
}

function select(option) {
  for (const each of list.children) each.ariaSelected = String(each === option);
  if (option) box.setAttribute("aria-activedescendant", option.id);
  else box.removeAttribute("aria-activedescendant");
}

function onKey(event) {
  if (!list.children.length || event.isComposing) return;
  const current = list.querySelector("[aria-selected=true]");
  if (event.key === "ArrowDown") select(current ? current.nextElementSibling : list.firstElementChild);
  else if (event.key === "ArrowUp") select(current ? current.previousElementSibling : list.lastElementChild);
  else if (event.key === "Escape") closeSuggestions();
  else if (event.key === "Enter" && current) current.click();
  else return;
  event.preventDefault();
  event.stopPropagation();
}

box.addEventListener("keydown", onKey);
box.addEventListener("input", () => select(null));
box.addEventListener("blur", closeSuggestions);
list.addEventListener("mousedown", (event) => event.preventDefault()); // or the box would blur before the click
