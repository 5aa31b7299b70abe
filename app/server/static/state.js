// What is being searched lives in the URL, so that it can be shared, reloaded and gone back to.

const SWITCHES = ["strict", "compare", "others", "variants", "all"];
const FACET = "f.";
const TYPING_SPELL = 2000; // ms

let lastTyped = null;

/** `plan` is there only after an edit that no wording of the query can express. `chosen` has [field, value] pairs. */
export function readState() {
  const parameters = new URLSearchParams(location.search);
  let plan = null;
  try {
    plan = JSON.parse(parameters.get("plan"));
  } catch {
    // A cut-off link still has its query.
  }
  const facets = [...parameters].filter(([name]) => name.startsWith(FACET));
  return {
    q: parameters.get("q") ?? "",
    plan,
    chosen: facets.map(([name, value]) => [name.slice(FACET.length), value]),
    ...Object.fromEntries(SWITCHES.map((name) => [name, parameters.get(name) === "1"])),
  };
}

export function urlOf(state) {
  const parameters = new URLSearchParams();
  if (state.q.trim()) parameters.set("q", state.q);
  if (state.plan) parameters.set("plan", JSON.stringify(state.plan));
  for (const [name, value] of state.chosen) parameters.append(FACET + name, value);
  for (const name of SWITCHES) if (state[name]) parameters.set(name, "1");
  const search = parameters.toString();
  return location.pathname + (search && `?${search}`);
}

/** What the server is sent for a state. */
export function requestOf({ q, plan, chosen, strict, compare, others, variants }) {
  const valuesOf = (field) => chosen.filter(([name]) => name === field).map(([, value]) => value);
  const fields = Object.fromEntries(chosen.map(([name]) => [name, valuesOf(name)]));
  return { ...(plan ? { plan } : { q }), chosen: fields, strict, compare, others, variants };
}

/** A spell of typing is one step in the history. It ends at a pause, at Enter, or when the text is typed over. */
export function writeState(state, { typed = false, entered = false } = {}) {
  const continues = lastTyped && Date.now() - lastTyped.at < TYPING_SPELL && isTypedOn(lastTyped.q, state.q);
  const replace = (typed || entered) && continues;
  const url = urlOf(state);
  const moves = url !== location.pathname + location.search;
  if (moves) history[replace ? "replaceState" : "pushState"](null, "", url);
  lastTyped = typed && (moves || replace) ? { q: state.q, at: Date.now() } : null;
}

/** Whether one text is the other with characters put in or taken out at one place. */
function isTypedOn(before, after) {
  const [short, long] = [before, after].sort((a, b) => a.length - b.length);
  let same = 0;
  while (same < short.length && short[same] === long[same]) same += 1;
  return after.trim() !== "" && long.endsWith(short.slice(same));
}

addEventListener("popstate", () => (lastTyped = null));
