// What was understood, as chips that can be removed or edited.

import { byId, fill, h } from "./dom.js";

/** `edit` is called with the changed plan, and `choose` to untick one of the `chosen` values of facets. */
export function chipRow(screen, chosen, { edit, choose }) {
  const { plan } = screen;
  const conditions = screen.chips.map((chip) => [
    chip.alternative && h("span.or", {}, "or"),
    conditionChip(chip, plan, edit),
  ]);
  const excluded = (plan.excluded ?? []).map((words) => {
    const remove = () => edit({ ...plan, excluded: plan.excluded.filter((other) => other !== words) });
    return fixedChip("excluded", "not", words, remove);
  });
  const filters = chosen.map(([name, value]) =>
    fixedChip("filter", name.replaceAll("_", " "), value, () => choose(name, value, false)),
  );
  const order = plan.sort ? sortChip(plan, edit) : plan.leaning && leaningChip(plan.leaning);
  return [plan.topic && topicChip(plan, edit), excluded, conditions, order, filters];
}

export function closeEditor() {
  fill(byId("editor"));
  byId("chips").querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", "false");
}

/** Says why what was typed in the editor cannot be used, and leaves it there to be mended. */
export function refuseEdit(message) {
  byId("editor").querySelector(".refusal")?.replaceChildren(message);
}

function chip(kind, key, name, label, attributes, remove) {
  return h(
    `span.chip.${kind}`,
    {},
    h("button", { type: "button", "data-key": key, ...attributes }, label),
    h("button.remove", { type: "button", "data-key": key, "aria-label": `Remove ${name}`, onclick: remove }, "×"),
  );
}

function fixedChip(kind, name, value, remove) {
  const attributes = { type: "button", "data-key": kind, "aria-label": `Remove ${name} ${value}`, onclick: remove };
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
  return chip("topic", "topic", plan.topic, plan.topic, attributes, () => edit({ ...plan, topic: "", leaning: null }));
}

function sortChip(plan, edit) {
  const { attribute, descending } = plan.sort;
  const label = [h("span", {}, attribute), " ", h("b", {}, descending ? "↓ highest first" : "↑ lowest first")];
  const flip = () => edit({ ...plan, sort: { ...plan.sort, descending: !descending } });
  const attributes = { title: "Reverse the order", onclick: flip };
  return chip("sort", "sort", `the order by ${attribute}`, label, attributes, () => edit({ ...plan, sort: null }));
}

/** It comes from a word of the topic, such as "cheap", and goes with that. */
function leaningChip({ attribute, descending }) {
  return h("span.chip.sort", {}, h("span.label", {}, `leaning to a ${descending ? "high" : "low"} ${attribute}`));
}

function conditionChip(view, plan, edit) {
  const toggle = ({ currentTarget: button }) => {
    const open = button.getAttribute("aria-expanded") === "true";
    closeEditor();
    if (open) return;
    button.setAttribute("aria-expanded", "true");
    fill(byId("editor"), editor(view, plan, edit, button)).querySelector("[name=value]").select();
  };
  return chip(
    "condition",
    view.position,
    [view.attribute, view.interval].filter(Boolean).join(" "),
    [view.attribute && [h("span", {}, view.attribute), " "], h("b", {}, view.interval)],
    { title: "Edit this condition", "aria-expanded": "false", "aria-controls": "editor", onclick: toggle },
    () => edit({ ...plan, conditions: plan.conditions.filter((_, position) => position !== view.position) }),
  );
}

function editor(view, plan, edit, opener) {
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
    edit(plan, { position: view.position, comparison: operator.value, values, attribute: attribute.value });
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
