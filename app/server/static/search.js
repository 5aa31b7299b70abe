// The search page: keeps the URL, the search box and the screen in step.

import { call } from "./api.js";
import { chipRow, closeEditor } from "./chips.js";
import { byId, counted, fill, h } from "./dom.js";
import { histograms } from "./histogram.js";
import { results, summary } from "./results.js";
import { readState, urlOf, writeState } from "./state.js";

const PAGE = 10;
const MOST_HITS = 500;
const TYPING_PAUSE = 140; // ms

const box = byId("query");
let state = readState();
let shown = PAGE;
let request = null;
let timer = null;
let typing = false; // a spell of typing is one step in the history

function change(changes, { typed = false } = {}) {
  state = { ...state, ...changes };
  writeState(state, { replace: typing && typed });
  typing = typed;
  shown = PAGE;
  if (!typed) showState();
  return refresh();
}

function showState() {
  box.value = state.q;
  byId("strict").checked = state.strict;
  byId("compare").checked = state.compare;
}

/** Starts a request, and drops the one before it, whose answer could otherwise arrive last. */
async function latest(path, body, use) {
  const { signal } = (request = new AbortController());
  document.querySelector("main").setAttribute("aria-busy", "true");
  try {
    const answer = await call(path, body, signal);
    if (signal.aborted) return;
    fill(byId("problem"));
    await use(answer);
  } catch (error) {
    if (!signal.aborted) showProblem(error);
  } finally {
    if (!signal.aborted) document.querySelector("main").removeAttribute("aria-busy");
  }
}

function stop() {
  clearTimeout(timer);
  request?.abort();
}

function refresh() {
  stop();
  const idle = !state.q.trim() && !state.plan;
  document.body.className = idle ? "idle" : "";
  document.title = idle ? "numseek" : `${state.q} – numseek`;
  if (idle) {
    clearScreen();
    return latest("ui/start", null, showStart);
  }
  const asked = state.plan ? { plan: state.plan } : { q: state.q };
  return latest("ui/search", { ...asked, k: shown, strict: state.strict, compare: state.compare }, showScreen);
}

function edit(plan) {
  stop();
  return latest("ui/edit", { plan }, ({ query, exact }) =>
    change({ q: query, plan: exact ? null : { ...plan, query } }),
  );
}

async function showMore() {
  const before = shown;
  shown = Math.min(2 * shown, MOST_HITS);
  await refresh();
  document.querySelectorAll("#ours .hit")[before]?.focus({ preventScroll: true });
}

function clearScreen() {
  closeEditor();
  for (const id of ["chips", "histograms", "results", "status"]) fill(byId(id));
}

function showStart({ documents, examples }) {
  fill(byId("size"), counted(documents, "document"));
  const link = (q) => h("a", { href: urlOf({ ...state, q }), onclick: (event) => follow(event, q) }, q);
  const empty = h("p.notice", {}, "This index is empty. Fill it with ", h("code", {}, "numseek index FILE --index DIR"));
  fill(
    byId("examples"),
    !documents && empty,
    examples.length > 0 && [h("h2", {}, "Try one"), h("ul", {}, examples.map((q) => h("li", {}, link(q))))],
  );
}

function follow(event, q) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  change({ q, plan: null });
  focusBox();
}

function showScreen(screen) {
  const focused = document.activeElement?.closest("#chips, #editor, #histograms") && document.activeElement.dataset.key;
  closeEditor();
  fill(byId("size"), counted(screen.documents, "document"));
  fill(byId("chips"), chipRow(screen, edit));
  fill(byId("histograms"), histograms(screen, edit));
  const actions = { more: shown < MOST_HITS && showMore, relax: state.strict && (() => change({ strict: false })) };
  fill(byId("results"), results(screen, actions));
  fill(byId("status"), summary(screen));
  byId("screen").className = screen.dense ? "comparing" : "";
  if (focused) (document.querySelector(`#chips [data-key="${focused}"]`) ?? byId("chips").querySelector("button"))?.focus();
}

function showProblem(error) {
  clearScreen();
  const retry = !error.permanent && h("button.button", { type: "button", onclick: refresh }, "Try again");
  fill(byId("problem"), h("div.notice.failed", {}, h("strong", {}, "That did not work"), h("p", {}, error.message), retry));
}

/** Not on a phone, where the keyboard would cover the page. */
function focusBox() {
  if (matchMedia("(hover: hover)").matches) box.focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "/" && !event.target.closest("input:not([type=checkbox]), select")) {
    event.preventDefault();
    box.focus();
    box.select();
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [box, ...document.querySelectorAll(".idle #examples a, .hit")];
  const next = step && stops.includes(event.target) && stops[stops.indexOf(event.target) + step];
  if (next) {
    event.preventDefault();
    next.focus();
  }
}

box.addEventListener("input", () => {
  stop();
  document.querySelector("main").setAttribute("aria-busy", "true");
  timer = setTimeout(() => change({ q: box.value, plan: null }, { typed: true }), TYPING_PAUSE);
});
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  change({ q: box.value, plan: box.value === state.q ? state.plan : null });
  if (!matchMedia("(hover: hover)").matches) box.blur();
});
for (const name of ["strict", "compare"]) {
  byId(name).addEventListener("change", (event) => change({ q: box.value, [name]: event.target.checked }));
}
addEventListener("popstate", () => {
  [state, shown, typing] = [readState(), PAGE, false];
  showState();
  refresh();
});
addEventListener("keydown", onKey);

showState();
refresh();
if (!state.q) focusBox();
