// For each condition, the values on the topic with the asked range marked. Clicking a bar moves the range there.

import { withCondition } from "./chips.js";
import { counted, h } from "./dom.js";

const TICK_CHARACTERS = 34; // about what fits under the narrowest chart

const percent = (share) => `${100 * share}%`;
const sum = (bins, name) => bins.reduce((total, bin) => total + bin[name], 0);

export function histograms(screen, edit) {
  return screen.chips.map((chip) => screen.histograms[chip.position] && figure(chip, screen, edit));
}

function figure(chip, screen, edit) {
  const { bins, ticks, low, high, unit, logarithmic, sampled } = screen.histograms[chip.position];
  const condition = screen.plan.conditions[chip.position];
  const tallest = Math.max(...bins.map((bin) => bin.count));
  const total = counted(sum(bins, "count"), "value");
  const caption = `${sum(bins, "met").toLocaleString("en")} of ${sampled ? "a sample of " : ""}${total} in range`;
  const legend = h("p.legend", {}, caption);

  const bar = (bin) =>
    h(
      "div.bin",
      {
        onpointerenter: () => (legend.textContent = `${bin.label}: ${counted(bin.count, "document")}`),
        onpointerleave: () => (legend.textContent = caption),
        onclick: () => edit(withCondition(screen, chip.position, movedTo(condition, bin))),
      },
      bin.count > bin.met && h("i.outside", { style: { height: percent((bin.count - bin.met) / tallest) } }),
      bin.met > 0 && h("i.inside", { style: { height: percent(bin.met / tallest) } }),
    );
  const band = h(`div.band.${low === null ? "" : "from"}.${high === null ? "" : "to"}`, {
    style: { left: percent(low ?? 0), right: percent(1 - (high ?? 1)) },
  });
  const axis = spaced(ticks, high ?? low).map(([place, label]) => h("span", { style: { left: percent(place) } }, label));
  const filled = bins.filter((bin) => bin.count).map((bin) => `${bin.label}: ${bin.count}`);
  return h(
    "figure.histogram",
    {},
    h(
      "figcaption",
      {},
      chip.attribute && [h("span", {}, chip.attribute), " "],
      h("b", {}, chip.interval),
      h("small", {}, [unit, logarithmic && "log scale"].filter(Boolean).join(" · ")),
    ),
    h("div.plot", { role: "img", "aria-label": `Documents by value. ${filled.join("; ")}` }, band, bins.map(bar)),
    h("div.axis", { "aria-hidden": "true" }, axis),
    legend,
  );
}

/** As many evenly spaced ticks as fit, starting from the one nearest the bound. */
function spaced(ticks, bound) {
  const width = Math.max(...ticks.map(([, label]) => label.length)) + 2;
  const every = Math.ceil((ticks.length * width) / TICK_CHARACTERS);
  const distances = ticks.map(([place]) => Math.abs(place - bound));
  const anchor = distances.indexOf(Math.min(...distances));
  return ticks.filter((_, position) => (position - anchor) % every === 0);
}

/** The condition changed just enough to end at a bin, or to centre on it. */
function movedTo(condition, bin) {
  const single = bin.low === bin.high;
  if (condition.op === "less") return { op: "less", high: bin.high, high_inclusive: single || condition.high_inclusive };
  if (condition.op === "more") return { op: "more", low: bin.low, low_inclusive: single || condition.low_inclusive };
  if (single) return { op: "equal", target: bin.low };
  if (condition.op !== "between") return { op: "between", low: bin.low, high: bin.high };
  const lower = bin.low + bin.high < condition.low + condition.high;
  return { op: "between", low: lower ? bin.low : condition.low, high: lower ? condition.high : bin.high };
}
