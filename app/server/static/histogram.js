// For each condition, the values on the topic with the asked range marked. Clicking a bar asks for its values.

import { counted, h } from "./dom.js";

const TICK_CHARACTERS = 34; // about what fits under the narrowest chart

const percent = (share) => `${100 * share}%`;
const sum = (bins, name) => bins.reduce((total, bin) => total + (bin?.[name] ?? 0), 0);

export function histograms(screen, edit) {
  return screen.chips.map((chip) => screen.histograms[chip.position] && figure(chip, screen, edit));
}

function figure(chip, screen, edit) {
  const { bins, ticks, low, high, unit, logarithmic, sampled } = screen.histograms[chip.position];
  const filled = bins.filter(Boolean);
  if (sum(bins, "count") === 1 && sum(bins, "met") === 1) return null; // nothing to compare, or to click for
  const tallest = Math.max(...filled.map((bin) => bin.count));
  const total = counted(sum(bins, "count"), "value");
  const caption = `${sum(bins, "met").toLocaleString("en")} of ${sampled ? "a sample of " : ""}${total} in range`;
  const legend = h("p.legend", {}, caption);

  const bar = (bin) => {
    if (!bin) return h("div.bin");
    const label = `${bin.label}: ${counted(bin.count, "document")}`;
    const [show, hide] = [label, caption].map((text) => () => (legend.textContent = text));
    return h(
      "button.bin",
      {
        type: "button",
        "aria-label": label,
        "data-key": `bar ${chip.position} ${bin.label}`,
        tabindex: bin === filled[0] ? "0" : "-1",
        onpointerenter: show,
        onpointerleave: hide,
        onfocus: show,
        onblur: hide,
        onclick: () => edit((draft) => moveLimits(draft, chip.position, bin.asks)),
      },
      bin.count > bin.met && h("i.outside", { style: { height: percent((bin.count - bin.met) / tallest) } }),
      bin.met > 0 && h("i.inside", { style: { height: percent(bin.met / tallest) } }),
    );
  };
  const band = h(`div.band.${low === null ? "" : "from"}.${high === null ? "" : "to"}`, {
    style: { left: percent(low ?? 0), right: percent(1 - (high ?? 1)) },
  });
  const axis = spaced(ticks, high ?? low).map(([place, label]) => h("span", { style: { left: percent(place) } }, label));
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
    h("div.plot", { role: "toolbar", "aria-label": "Documents by value", onkeydown: stepThroughBars }, band, bins.map(bar)),
    h("div.axis", { "aria-hidden": "true" }, axis),
    legend,
  );
}

/** As many evenly spaced ticks as fit, starting from the one nearest the bound. */
function spaced(ticks, bound) {
  const width = Math.max(...ticks.map(([, label]) => label.length)) + 1.5;
  const every = Math.ceil((ticks.length * width) / TICK_CHARACTERS);
  const distances = ticks.map(([place]) => Math.abs(place - bound));
  const anchor = distances.indexOf(Math.min(...distances));
  return ticks.filter((_, position) => (position - anchor) % every === 0);
}

/** The condition keeps its span, by which the server finds the words to rewrite. */
function moveLimits({ plan, typed }, position, interval) {
  const { unit, attribute, start, end, group } = plan.conditions[position];
  plan.conditions[position] = { unit, attribute, start, end, group, ...interval };
  delete typed[position];
}

function stepThroughBars({ key, target, currentTarget }) {
  const bars = [...currentTarget.querySelectorAll("button")];
  bars[bars.indexOf(target) + { ArrowRight: 1, ArrowLeft: -1 }[key]]?.focus();
}
