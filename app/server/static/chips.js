// What was understood, as chips that can be removed or edited.

import { byId, fill, h } from "./dom.js";

const OPERATORS = {
  under: { op: "less", high_inclusive: false },
  "at most": { op: "less", high_inclusive: true },
  over: { op: "more", low_inclusive: false },
  "at least": { op: "more", low_inclusive: true },
  exactly: { op: "equal" },
  around: { op: "around" },
  between: { op: "between" },
};

/** `edit` is called with the changed plan. */
export function chipRow(screen, edit) {
  const { plan } = screen;
  const chips = screen.chips.map((chip) => [
    chip.alternative && h("span.or", {}, "or"),
    conditionChip(chip, screen, edit),
  ]);
  return [plan.topic && topicChip(plan, edit), chips, plan.sort && sortChip(plan, edit)];
}

export function closeEditor() {
  fill(byId("editor"));
  byId("chips").querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", "false");
}

/** The plan with one condition changed. It keeps its span, by which the server finds the words to rewrite. */
export function withCondition(screen, position, changes) {
  const { unit, attribute, start, end, group } = screen.plan.conditions[position];
  const condition = { unit, attribute, start, end, group, ...changes };
  if (condition.op === "around") {
    const ends = [1 - screen.around, 1 + screen.around].map((share) => Number((condition.target * share).toPrecision(15)));
    [condition.low, condition.high] = ends.sort((a, b) => a - b);
  }
  return { ...screen.plan, conditions: screen.plan.conditions.with(position, condition) };
}

function chip(kind, key, name, label, attributes, remove) {
  return h(
    `span.chip.${kind}`,
    {},
    h("button", { type: "button", "data-key": key, ...attributes }, label),
    h("button.remove", { type: "button", "data-key": key, "aria-label": `Remove ${name}`, onclick: remove }, "×"),
  );
}

function topicChip(plan, edit) {
  const select = () => {
    const box = byId("query");
    const start = box.value.indexOf(plan.topic);
    box.focus();
    if (start >= 0) box.setSelectionRange(start, start + plan.topic.length);
  };
  const attributes = { title: "The topic, searched as text", onclick: select };
  return chip("topic", "topic", plan.topic, plan.topic, attributes, () => edit({ ...plan, topic: "" }));
}

function sortChip(plan, edit) {
  const { attribute, descending } = plan.sort;
  const label = [h("span", {}, attribute), " ", h("b", {}, descending ? "↓ highest first" : "↑ lowest first")];
  const flip = () => edit({ ...plan, sort: { ...plan.sort, descending: !descending } });
  const attributes = { title: "Reverse the order", onclick: flip };
  return chip("sort", "sort", `the order by ${attribute}`, label, attributes, () => edit({ ...plan, sort: null }));
}

function conditionChip(view, screen, edit) {
  const { plan } = screen;
  const toggle = ({ currentTarget: button }) => {
    const open = button.getAttribute("aria-expanded") === "true";
    closeEditor();
    if (open) return;
    button.setAttribute("aria-expanded", "true");
    fill(byId("editor"), editor(view, screen, edit, button)).querySelector("[name=value]").select();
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

function editor(view, screen, edit, opener) {
  const condition = screen.plan.conditions[view.position];
  const key = { "data-key": String(view.position) };
  const isCurrent = (settings) => Object.entries(settings).every(([name, value]) => condition[name] === value);
  const number = (name, label, value) =>
    h("input", { ...key, name, type: "number", step: "any", required: true, "aria-label": label, value });

  const attribute = h("input", { ...key, "aria-label": "Attribute", placeholder: "any attribute", value: condition.attribute });
  const options = Object.entries(OPERATORS).map(([name, settings]) => h("option", { selected: isCurrent(settings) }, name));
  const operator = h("select", { ...key, "aria-label": "Comparison" }, options);
  const first = number("value", "Value", condition.target ?? condition.low);
  const second = number("upper", "Upper value", condition.high ?? condition.low);
  const upper = h("span.upper", {}, "and", second);
  const fitOperator = () => (second.disabled = upper.hidden = operator.value !== "between");
  operator.addEventListener("change", fitOperator);
  fitOperator();

  const submit = (event) => {
    event.preventDefault();
    const [low, high] = [first.valueAsNumber, second.valueAsNumber].sort((a, b) => a - b);
    const values = upper.hidden ? { target: first.valueAsNumber } : { low, high };
    const changes = { ...OPERATORS[operator.value], ...values, attribute: attribute.value.trim() || null };
    edit(withCondition(screen, view.position, changes));
  };
  const cancel = () => {
    closeEditor();
    opener.focus();
  };
  return h(
    "form",
    { "aria-label": "Edit the condition", onsubmit: submit, onkeydown: (event) => event.key === "Escape" && cancel() },
    attribute,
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
  );
}
