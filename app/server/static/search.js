// The search page: keeps the URL, the search box and the screen in step.

import { call } from "./api.js";
import { revealCells } from "./blocks.js";
import { chipRow, closeEditor, orderControl, refuseEdit } from "./chips.js";
import { byId, counted, fill, h } from "./dom.js";
import { facetPanel } from "./facets.js";
import { histograms } from "./histogram.js";
import { results, summary } from "./results.js";
import { readState, requestOf, urlOf, writeState } from "./state.js";
import { closeSuggestions, suggest } from "./suggestions.js";

const SWITCHES = ["variants", "strict", "compare"];
const PAGE = 10;
const LARGEST_PAGE = 200;
const TYPING_PAUSE = 140; // ms

const box = byId("query");
const main = document.querySelector("main");
let state = readState();
let request = null;
let timer = null;
// All that was done to the chips on the screen. Each edit sends the whole of it, so that none is lost to the next.
let draft = null;
let isEditing = false;

function change(changes, how = {}) {
  state = { ...state, ...changes };
  writeState(state, how);
  if (!how.typed) showState();
  return isEditing ? edit() : refresh(how);
}

function changeQuery(how) {
  const q = box.value;
  if (q === state.q) return change({}, how);
  return change({ q, plan: null, others: false, all: false, chosen: q.trim() ? state.chosen : [] }, how);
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

function refresh({ edited = false } = {}) {
  isEditing = false;
  const idle = !state.q.trim() && !state.plan && !state.chosen.length && !state.all;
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
  return latest("ui/search", { ...requestOf(state), k: PAGE }, (screen) => showScreen(screen, edited), fail);
}

/** `alter` changes the draft. `typedAt` is the position of the condition whose editor was used, if one was. */
function edit(alter, typedAt) {
  alter?.(draft);
  isEditing = true;
  const use = (changes) => {
    isEditing = false;
    return change(changes, { edited: true });
  };
  const fail = (error, retry) => {
    if (typedAt === undefined || !error.permanent) return showProblem(error, retry);
    delete draft.typed[typedAt];
    refuseEdit(error.message);
  };
  return latest("ui/edit", { ...draft, typed: Object.values(draft.typed) }, use, fail);
}

/** Asks again if a page brings nothing new, as those that `showOthers` starts from may not. */
function showMore(screen) {
  const offset = screen.offset ?? screen.hits.length;
  const k = Math.min(Math.max(screen.hits.length, PAGE), LARGEST_PAGE);
  return latest("ui/more", { ...requestOf(state), others: screen.others, offset, k }, (page) => {
    const dense = screen.dense && joined(screen.dense, page.dense);
    const next = { ...screen, ...page, hits: joined(screen.hits, page.hits), dense, offset: offset + k };
    const added = next.hits[screen.hits.length];
    if (!added && next.more) return showMore(next);
    showHits(next);
    focusHit(added ?? next.hits.at(-1));
  });
}

/** The rest may rank anywhere after the matches, so the list is read again from there, and keeps what it has. */
function showOthers(screen) {
  writeState((state = { ...state, others: true }));
  return showMore({ ...screen, others: true, offset: screen.counts.met });
}

function focusHit(hit) {
  (hit ? document.querySelector(`#ours .hit[data-id="${CSS.escape(hit.id)}"]`) : byId("results")).focus({ preventScroll: true });
}

/** A document added since the last page can push one that is already shown onto the next. */
function joined(hits, later) {
  const shown = new Set(hits.map((hit) => hit.id));
  return [...hits, ...later.filter((hit) => !shown.has(hit.id))];
}

function clearScreen() {
  closeEditor();
  for (const id of ["chips", "order", "facets", "histograms", "results", "status"]) fill(byId(id));
}

function showStart({ documents, examples }) {
  fill(byId("size"), counted(documents, "document"));
  const link = (selector, label, changes) =>
    h(selector, { href: urlOf({ ...state, ...changes }), onclick: (event) => follow(event, changes) }, label);
  const empty = h("p.notice", {}, "This index is empty. Fill it with ", h("code", {}, "numseek index FILE --index DIR"));
  fill(
    byId("examples"),
    !documents && empty,
    examples.length > 0 && [h("h2", {}, "Try one"), h("ul", {}, examples.map((q) => h("li", {}, link("a", q, { q }))))],
    documents > 0 && h("p.browse", {}, link("a.quiet", "Browse all documents", { all: true })),
  );
}

function follow(event, changes) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  change({ ...changes, plan: null });
  focusBox();
}

function showScreen(screen, edited) {
  const focused = document.activeElement;
  draft = { plan: structuredClone(screen.plan), typed: {}, removed: [] };
  closeEditor();
  fill(byId("size"), counted(screen.documents, "document"));
  fill(byId("chips"), chipRow(screen, state.chosen, { edit, choose }));
  fill(byId("order"), orderControl(screen, edit));
  fill(byId("facets"), facetPanel(screen, choose));
  fill(byId("histograms"), histograms(screen, edit));
  byId("screen").className = screen.dense ? "comparing" : "";
  byId("variants").parentElement.hidden = !screen.variant_key;
  showHits(screen);
  if (!focused.isConnected) {
    const { key } = focused.dataset;
    const heir = key && (main.querySelector(`[data-key="${CSS.escape(key)}"]`) ?? byId("chips").querySelector("button"));
    if (heir) heir.focus({ preventScroll: true });
    else focusHit(screen.hits[0]);
  }
  if ((edited || document.activeElement.matches(".hit")) && byId("results").getBoundingClientRect().top < 0) scrollTo(0, 0);
}

function showHits(screen) {
  const actions = {
    request: requestOf(state),
    change,
    more: () => showMore(screen),
    others: () => showOthers(screen),
    variants: (product) => change({ variants: true, strict: false, others: true, chosen: [[screen.variant_key, product]] }),
  };
  revealCells(fill(byId("results"), results(screen, state, actions)));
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

function enter() {
  closeSuggestions();
  changeQuery({ entered: true });
  if (!matchMedia("(hover: hover)").matches) box.blur();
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
  isEditing = false;
  main.setAttribute("aria-busy", "true");
  timer = setTimeout(() => {
    changeQuery({ typed: true });
    suggest(requestOf(state).chosen, enter);
  }, TYPING_PAUSE);
});
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  enter();
});
for (const name of SWITCHES) {
  byId(name).addEventListener("change", (event) => change({ q: box.value, [name]: event.target.checked }));
}
addEventListener("popstate", () => {
  closeSuggestions();
  state = readState();
  showState();
  refresh();
});
addEventListener("keydown", onKey);

showState();
refresh();
if (!state.q) focusBox();
