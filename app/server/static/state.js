// What is being searched lives in the URL, so that it can be shared, reloaded and gone back to.

/** `plan` is there only after an edit that no wording of the query can express. */
export function readState() {
  const parameters = new URLSearchParams(location.search);
  let plan = null;
  try {
    plan = JSON.parse(parameters.get("plan"));
  } catch {
    // A cut-off link still has its query.
  }
  return {
    q: parameters.get("q") ?? "",
    plan,
    strict: parameters.get("strict") === "1",
    compare: parameters.get("compare") === "1",
  };
}

export function urlOf({ q, plan, strict, compare }) {
  const parameters = new URLSearchParams();
  if (q.trim()) parameters.set("q", q);
  if (plan) parameters.set("plan", JSON.stringify(plan));
  if (strict) parameters.set("strict", "1");
  if (compare) parameters.set("compare", "1");
  const search = parameters.toString();
  return location.pathname + (search && `?${search}`);
}

export function writeState(state, { replace }) {
  const url = urlOf(state);
  if (url !== location.pathname + location.search) history[replace ? "replaceState" : "pushState"](null, "", url);
}
