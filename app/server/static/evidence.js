// One passage of a hit: where it is, its text, its verdicts, and on demand the reasons and the whole document.

import { blocks, revealCells } from "./blocks.js";
import { fill, h, onDemand, outward } from "./dom.js";

const SIGNS = { met: "✓", boundary: "≈", weak: "?", missed: "✕", unstated: "–", sorted: "↕", answer: "→" };

const PARAGRAPH_END = /(?<=[.:!?][”")]?)\n/;

export const about = (words) => words.length > 0 && h("span.about", {}, words.join(" · "));

/** `extras` stand beside the passage's own expanders. */
export function passage(hit, own, ...extras) {
  const { citation, answer, verdicts, whole } = own;
  const lines = [answer && { ...answer, verdict: "answer", remark: answer.text }, ...verdicts].filter(Boolean);
  const hasFields = hit.has_fields && own === hit.passages[0];
  return h(
    "div.passage",
    {},
    citation && h("p.citation", { dir: "auto" }, citation),
    blocks(own.blocks, hit.run_on),
    h("div.facts", {}, lines.map(verdict)),
    h("div.further", {}, reasons(lines.filter(({ why }) => why)), (!whole || hasFields) && source(hit, own), extras),
  );
}

function verdict({ verdict, label, remark, about: circumstances }) {
  const sign = h("span.sign", { role: "img", "aria-label": verdict }, SIGNS[verdict]);
  const words = [label, remark && [" ", h("em", {}, remark)], " ", about(circumstances)];
  return h(`span.verdict.${verdict}`, {}, sign, h("span", {}, words));
}

function reasons(lines) {
  if (!lines.length) return null;
  const weight = ([name, size]) =>
    h("li", {}, h(`b.${size > 0 ? "met" : "missed"}`, {}, `${size > 0 ? "+" : "−"}${Math.abs(size).toFixed(1)}`), " ", name);
  const part = ({ label, why: { quantity, words, weights } }) => [
    h("p", {}, h("b", {}, quantity), label ? [" was taken for ", h("b", {}, label)] : " was taken for the answer"),
    h("dl", {}, words.map(([name, text]) => [h("dt", {}, name), h("dd", { dir: "auto" }, text)])),
    weights.length > 0 && h("details.weights", {}, h("summary", {}, "Weights"), h("ul", {}, weights.map(weight))),
  ];
  const panel = h("div.panel");
  const summary = h("summary", {}, lines.length > 1 ? "Why these numbers" : "Why this number");
  return h("details.why", { ontoggle: () => fill(panel, lines.map(part)) }, summary, panel);
}

/** A block for each paragraph of a text, to set them apart. */
function paragraphs(block) {
  if (block.kind !== "text") return block;
  const lines = [[]];
  for (const piece of block.pieces) {
    const parts = piece.verdict || piece.gap ? [piece] : piece.text.split(PARAGRAPH_END).map((text) => ({ text }));
    lines.at(-1).push(parts[0]);
    lines.push(...parts.slice(1).map((part) => [part]));
  }
  return lines.map((pieces) => ({ ...block, pieces }));
}

function source({ id, run_on, prices }, { whole, marks }) {
  const row = ({ name, value, href }) => [h("dt", {}, name), h("dd", { dir: "auto" }, href ? outward(href, value) : value)];
  const show = (panel, document) => {
    fill(panel, !whole && blocks(document.blocks.flatMap(paragraphs)), h("dl", {}, document.fields.map(row)));
    revealCells(panel);
    const [mark, view] = [panel.querySelector("mark"), panel].map((each) => each?.getBoundingClientRect());
    if (mark) panel.scrollTop += mark.top - view.top - view.height / 2;
    panel.scrollIntoView({ block: "nearest" });
  };
  const label = whole ? "All fields" : run_on || prices.length ? "All text and fields" : "Whole document";
  return onDemand("document", label, "ui/document", { id, marks }, show);
}
