// The search page: keeps the URL, the search box and the screen in step.

import { call } from "./api.js";
import { chipRow, closeEditor, refuseEdit } from "./chips.js";
import { byId, counted, fill, h } from "./dom.js";
import { facetPanel } from "./facets.js";
import { histograms } from "./histogram.js";
import { results, summary } from "./results.js";
import { readState, requestOf, urlOf, writeState } from "./state.js";

const SWITCHES = ["variants", "strict", "compare"];
const PAGE = 10;
const LARGEST_PAGE = 200;
const TYPING_PAUSE = 140; // ms

const box = byId("query");
const main = document.querySelector("main");
let state = readState();
let request = null;
let timer = null;

/** `kept` is how many hits stay on the screen, beyond which a page is shown. */
function change(changes, kept = 0, how = {}) {
  state = { ...state, ...changes };
  writeState(state, how);
  if (!how.typed) showState();
  return refresh(Math.min(kept, LARGEST_PAGE) + PAGE);
}

function changeQuery(how) {
  const q = box.value;
  if (q === state.q) return change({}, 0, how);
  return change({ q, plan: null, others: false, chosen: q.trim() ? state.chosen : [] }, 0, how);
}

function choose(field, value, on) {
  const rest = state.chosen.filter((pair) => pair[0] !== field || pair[1] !== value);
  change({ chosen: on ? [...rest, [field, value]] : rest });
}

function showState() {
  box.value = state.q;
  for (const name of SWITCHES) byId(name).checked = state[name];
}

/** Starts a request, and drops the one before it, whose answer could otherwise arrive last. */
async function latest(path, body, use, fail = showProblem) {
  stop();
  const { signal } = (request = new AbortController());
  const retry = () => latest(path, body, use, fail);
  main.setAttribute("aria-busy", "true");
  try {
    const answer = await call(path, body, { signal, onSlow: () => showWait(retry) });
    if (signal.aborted) return;
    fill(byId("problem"));
    await use(answer);
  } catch (error) {
    if (!signal.aborted) fail(error, retry);
  } finally {
    if (!signal.aborted) main.removeAttribute("aria-busy");
  }
}

function stop() {
  clearTimeout(timer);
  request?.abort();
}

function refresh(k = PAGE) {
  const idle = !state.q.trim() && !state.plan && !state.chosen.length;
  document.body.className = idle ? "idle" : "";
  document.title = state.q.trim() ? `${state.q} – numseek` : "numseek";
  if (idle) {
    clearScreen();
    return latest("ui/start", null, showStart);
  }
  const fail = (error, retry) => {
    clearScreen();
    showProblem(error, retry);
  };
  return latest("ui/search", { ...requestOf(state), k }, showScreen, fail);
}

/** `typed` is what a condition's editor holds, which the server reads. */
function edit(plan, typed) {
  const fail = (error, retry) => (typed && error.permanent ? refuseEdit(error.message) : showProblem(error, retry));
  return latest("ui/edit", { plan, typed }, (changes) => change(changes), fail);
}

function showMore(screen) {
  const offset = screen.offset ?? screen.hits.length;
  const k = Math.min(offset, LARGEST_PAGE);
  return latest("ui/more", { ...requestOf(state), offset, k }, (page) => {
    const dense = screen.dense && joined(screen.dense, page.dense);
    showHits({ ...screen, ...page, hits: joined(screen.hits, page.hits), dense, offset: offset + k });
    document.querySelectorAll("#ours .hit")[screen.hits.length]?.focus({ preventScroll: true });
  });
}

/** A document added since the last page can push one that is already shown onto the next. */
function joined(hits, later) {
  const shown = new Set(hits.map((hit) => hit.id));
  return [...hits, ...later.filter((hit) => !shown.has(hit.id))];
}

function clearScreen() {
  closeEditor();
  for (const id of ["chips", "facets", "histograms", "results", "status"]) fill(byId(id));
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
  const focused = document.activeElement?.dataset.key;
  closeEditor();
  fill(byId("size"), counted(screen.documents, "document"));
  fill(byId("chips"), chipRow(screen, state.chosen, { edit, choose }));
  fill(byId("facets"), facetPanel(screen, choose));
  fill(byId("histograms"), histograms(screen, edit));
  byId("screen").className = screen.dense ? "comparing" : "";
  byId("variants").parentElement.hidden = !screen.has_variants;
  showHits(screen);
  if (focused) (main.querySelector(`[data-key="${CSS.escape(focused)}"]`) ?? byId("chips").querySelector("button"))?.focus();
}

function showHits(screen) {
  fill(byId("results"), results(screen, state, { more: () => showMore(screen), change }));
  fill(byId("status"), summary(screen));
}

function showProblem(error, retry) {
  showAlert("failed", "That did not work", error.message, !error.permanent && retry);
}

function showWait(retry) {
  showAlert("slow", "The server has not answered yet", "It may be busy or stuck. This page is still waiting.", retry);
}

function showAlert(kind, title, text, retry) {
  const again = retry && h("button.button", { type: "button", onclick: retry }, "Try again");
  fill(byId("problem"), h(`div.notice.${kind}`, {}, h("strong", {}, title), h("p", {}, text), again));
  byId("problem").scrollIntoView({ block: "nearest" });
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
  main.setAttribute("aria-busy", "true");
  timer = setTimeout(() => changeQuery({ typed: true }), TYPING_PAUSE);
});
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  changeQuery({ entered: true });
  if (!matchMedia("(hover: hover)").matches) box.blur();
});
for (const name of SWITCHES) {
  byId(name).addEventListener("change", (event) => change({ q: box.value, [name]: event.target.checked }));
}
addEventListener("popstate", () => {
  state = readState();
  showState();
  refresh();
});
addEventListener("keydown", onKey);

showState();
refresh();
if (!state.q) focusBox();
