// What was understood, as chips that can be removed or edited.

import { byId, fill, h } from "./dom.js";

/** `edit` is called with a function that changes the draft (see search.js), and `choose` to untick one of the `chosen` values of facets. */
export function chipRow(screen, chosen, { edit, choose }) {
  const { plan } = screen;
  const conditions = screen.chips.map((chip) => [
    chip.alternative && h("span.or", {}, "or"),
    conditionChip(chip, edit),
  ]);
  const excluded = (plan.excluded ?? []).map((words) => {
    const remove = () => edit(({ plan }) => (plan.excluded = plan.excluded.filter((other) => other !== words)));
    return fixedChip("excluded", "not", words, remove);
  });
  const filters = chosen.map(([name, value]) =>
    fixedChip("filter", name.replaceAll("_", " "), value, () => choose(name, value, false)),
  );
  const order = plan.sort ? sortChip(plan, edit) : plan.leaning && leaningChip(plan.leaning);
  return [plan.topic && topicChip(plan, edit), excluded, conditions, order, filters];
}

/** The sort control, if the documents have anything to be sorted by. */
export function orderControl({ orders }, edit) {
  const onchange = ({ target }) => edit(({ plan }) => (plan.sort = orders[target.selectedIndex - 1]?.sort ?? null));
  const options = orders.map(({ label, chosen }) => h("option", { selected: chosen }, label));
  const attributes = { "aria-label": "Order", "data-key": "order", onchange };
  return orders.length > 0 && h("select", attributes, h("option", {}, "Best match first"), options);
}

export function closeEditor() {
  fill(byId("editor"));
  byId("chips").querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", "false");
}

/** Says why what was typed in the editor cannot be used, and leaves it there to be mended. */
export function refuseEdit(message) {
  byId("editor").querySelector(".refusal")?.replaceChildren(message);
}

/** The chip stays, struck out, until the next screen comes. */
const leaving = (remove) => (event) => {
  event.currentTarget.parentElement.classList.add("leaving");
  remove();
};

function chip(kind, key, name, label, attributes, remove) {
  return h(
    `span.chip.${kind}`,
    {},
    h("button", { type: "button", "data-key": key, ...attributes }, label),
    h("button.remove", { type: "button", "data-key": key, "aria-label": `Remove ${name}`, onclick: leaving(remove) }, "×"),
  );
}

function fixedChip(kind, name, value, remove) {
  const attributes = { type: "button", "data-key": kind, "aria-label": `Remove ${name} ${value}`, onclick: leaving(remove) };
  const label = h("span.label", {}, h("span", {}, name), " ", h("b", {}, value));
  return h(`span.chip.${kind}`, {}, label, h("button.remove", attributes, "×"));
}

function topicChip(plan, edit) {
  const select = () => {
    const box = byId("query");
    const start = box.value.indexOf(plan.topic);
    box.focus();
    if (start >= 0) box.setSelectionRange(start, start + plan.topic.length);
  };
  const attributes = { title: "The topic, searched as text", onclick: select };
  return chip("topic", "topic", plan.topic, plan.topic, attributes, () => edit(({ plan }) => Object.assign(plan, { topic: "", leaning: null })));
}

function sortChip(plan, edit) {
  const { attribute, descending } = plan.sort;
  const label = [h("span", {}, attribute), " ", h("b", {}, descending ? "↓ highest first" : "↑ lowest first")];
  const flip = () => edit((draft) => (draft.plan.sort = { ...plan.sort, descending: !descending }));
  const attributes = { title: "Reverse the order", onclick: flip };
  return chip("sort", "sort", `the order by ${attribute}`, label, attributes, () => edit(({ plan }) => (plan.sort = null)));
}

/** It comes from a word of the topic, such as "cheap", and goes with that. */
function leaningChip({ attribute, descending }) {
  return h("span.chip.sort", {}, h("span.label", {}, `leaning to a ${descending ? "high" : "low"} ${attribute}`));
}

function conditionChip(view, edit) {
  const toggle = ({ currentTarget: button }) => {
    const open = button.getAttribute("aria-expanded") === "true";
    closeEditor();
    if (open) return;
    button.setAttribute("aria-expanded", "true");
    fill(byId("editor"), editor(view, edit, button)).querySelector("[name=value]").select();
  };
  return chip(
    "condition",
    view.position,
    [view.attribute, view.interval].filter(Boolean).join(" "),
    [view.attribute && [h("span", {}, view.attribute), " "], h("b", {}, view.interval)],
    { title: "Edit this condition", "aria-expanded": "false", "aria-controls": "editor", onclick: toggle },
    () => edit(({ removed }) => removed.push(view.position)),
  );
}

function editor(view, edit, opener) {
  const key = { "data-key": String(view.position) };
  const amount = (name, label, value) =>
    h("input.amount", { ...key, name, required: true, autocomplete: "off", maxlength: "100", "aria-label": label, value });

  const attribute = h("input", { ...key, "aria-label": "Attribute", placeholder: "any attribute", value: view.attribute });
  const option = ([value, words]) => h("option", { value, selected: value === view.comparison }, words);
  const operator = h("select", { ...key, "aria-label": "Comparison" }, Object.entries(view.comparisons).map(option));
  const first = amount("value", "Value", view.values[0]);
  const second = amount("upper", "Upper value", view.values[1]);
  const upper = h("span.upper", {}, "and", second);
  const fitOperator = () => (second.disabled = upper.hidden = operator.value !== "between");
  operator.addEventListener("change", fitOperator);
  fitOperator();

  const submit = (event) => {
    event.preventDefault();
    const values = upper.hidden ? [first.value] : [first.value, second.value];
    const { position } = view;
    edit(({ typed }) => (typed[position] = { position, comparison: operator.value, values, attribute: attribute.value }), position);
  };
  const cancel = () => {
    closeEditor();
    opener.focus();
  };
  return h(
    "form",
    { "aria-label": "Edit the condition", onsubmit: submit, onkeydown: (event) => event.key === "Escape" && cancel() },
    !view.dated && attribute,
    operator,
    first,
    upper,
    view.unit && h("span.unit", {}, view.unit),
    h(
      "span.actions",
      {},
      h("button.button.primary", key, "Apply"),
      h("button.button", { type: "button", onclick: cancel }, "Cancel"),
    ),
    h("p.refusal", { "aria-live": "assertive" }),
  );
}
