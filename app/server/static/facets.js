// Each facet's values as check boxes, with the number of matches that each has.

import { h } from "./dom.js";

const FIRST_VALUES = 6;

const unfolded = new Set();
let openOnPhone = false;

/** `choose(field, value, on)` ticks or unticks a value. */
export function facetPanel({ facets }, choose) {
  const useful = facets.filter(({ values }) => values.length > 1 || values.some((each) => each.chosen));
  if (!useful.length) return null;
  const toggle = ({ currentTarget }) => currentTarget.setAttribute("aria-expanded", String((openOnPhone = !openOnPhone)));
  const attributes = { type: "button", "aria-expanded": String(openOnPhone), "data-key": "filters", onclick: toggle };
  return [h("button.button.filters", attributes, "Filters"), h("div.fieldsets", {}, useful.map((each) => facet(each, choose)))];
}

function facet({ name, values }, choose) {
  const rows = values.map(({ value, count, chosen }) =>
    h(
      "label",
      {},
      h("input", {
        type: "checkbox",
        checked: chosen,
        "data-key": JSON.stringify([name, value]),
        onchange: (event) => choose(name, value, event.target.checked),
      }),
      h("span.value", { dir: "auto", title: value }, value),
      " ",
      h("span.number", {}, count.toLocaleString("en")),
    ),
  );
  const toggle = () => {
    if (!unfolded.delete(name)) unfolded.add(name);
    fold();
  };
  const more = h("button.quiet", { type: "button", hidden: values.length <= FIRST_VALUES, onclick: toggle });
  const fold = () => {
    rows.forEach((row, at) => (row.hidden = at >= FIRST_VALUES && !values[at].chosen && !unfolded.has(name)));
    more.textContent = unfolded.has(name) ? "Fewer" : `All ${values.length}`;
  };
  fold();
  return h("fieldset.facet", {}, h("legend", {}, name.replaceAll("_", " ")), rows, more);
}
