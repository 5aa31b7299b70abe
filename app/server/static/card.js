// One hit: its text with the deciding numbers marked, its verdicts, and more on demand.

import { call } from "./api.js";
import { fill, h } from "./dom.js";

const SIGNS = { met: "✓", boundary: "≈", weak: "?", missed: "✕", unstated: "–", sorted: "↕" };

export function card(hit) {
  const { link } = hit;
  const fields = hit.fields.map(([name, value]) => h("span.field", {}, h("span", {}, name), " ", value));
  const off = hit.standing === "off" && h("span.verdict.off", {}, "off the topic");
  const address = link && outward(link.href, link.picture ? "picture" : link.label);
  return h(
    `li.hit.${hit.standing}`,
    { tabindex: "-1", "data-id": hit.id },
    hit.title && h("h3", { dir: "auto" }, link && !link.picture ? outward(link.href, hit.title) : hit.title),
    hit.citation && h("p.citation", { dir: "auto" }, hit.citation),
    h(`p.text.${hit.run_on ? "run-on" : ""}`, { dir: "auto" }, (hit.run_on ? runOn(hit.pieces) : hit.pieces).map(piece)),
    h("div.facts", {}, hit.answer && answerLine(hit.answer), hit.verdicts.map(verdict), off),
    h(
      "div.further",
      {},
      h("div.source", {}, fields, h("code", {}, hit.id), address),
      reasons(hit.verdicts),
      (!hit.whole || hit.has_fields) && expander(hit),
    ),
  );
}

/** The best hit's answer to a question, and where it was found. */
export function answerBox({ answer, title, id, citation }) {
  return h(
    "section.answer",
    { id: "answer", "aria-label": "Answer" },
    h("p", {}, h("strong", { dir: "auto" }, answer.text), " ", about(answer.about)),
    h("small", {}, "From ", [title ?? id, citation].filter(Boolean).join(" · ")),
  );
}

/** The server offers only http and https addresses. */
const outward = (href, text) => h("a", { href, target: "_blank", rel: "noopener noreferrer" }, text);

const about = (words) => words.length > 0 && h("span.about", {}, words.join(" · "));

const runOn = (pieces) => pieces.map((each) => ({ ...each, text: each.text?.replaceAll("\n", " · ") }));

function piece({ text, gap, verdict, converted }) {
  if (gap) return h("span.gap", {}, gap);
  if (!verdict) return text;
  return [h(`mark.${verdict}`, {}, text), converted && h(`span.converted.${verdict}`, {}, `= ${converted}`)];
}

function answerLine(answer) {
  const sign = h("span.sign", { role: "img", "aria-label": "answer" }, "→");
  return h("span.verdict.answer", {}, sign, h("span", {}, h("em", {}, answer.text), " ", about(answer.about)));
}

function verdict({ verdict, label, remark, about: circumstances }) {
  const sign = h("span.sign", { role: "img", "aria-label": verdict }, SIGNS[verdict]);
  const words = [label, remark && [" ", h("em", {}, remark)], " ", about(circumstances)];
  return h(`span.verdict.${verdict}`, {}, sign, h("span", {}, words));
}

function reasons(verdicts) {
  const explained = verdicts.filter(({ why }) => why.length);
  if (!explained.length) return null;
  const row = ([name, weight]) =>
    h("li", {}, h(`b.${weight > 0 ? "met" : "missed"}`, {}, `${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(1)}`), " ", name);
  const part = ({ label, quantity, why }) => [
    h("p", {}, h("b", {}, quantity), " was taken for ", h("b", {}, label)),
    h("ul", {}, why.filter(([, weight]) => Math.abs(weight) >= 0.05).map(row)),
  ];
  const panel = h("div.panel");
  const summary = h("summary", {}, explained.length > 1 ? "Why these numbers" : "Why this number");
  return h("details.why", { ontoggle: () => fill(panel, explained.map(part)) }, summary, panel);
}

function expander({ id, whole, has_fields }) {
  const panel = h("div.panel", { tabindex: "0" });
  const row = ({ name, value, href }) => [h("dt", {}, name), h("dd", { dir: "auto" }, href ? outward(href, value) : value)];
  const show = ({ text, fields }) => fill(panel, !whole && h("p.text", { dir: "auto" }, text), h("dl", {}, fields.map(row)));
  const load = () => {
    fill(panel, "Loading…");
    const onSlow = () => fill(panel, "The server has not answered yet.");
    call("ui/document", { id }, { onSlow }).then(show, (error) => fill(panel, error.message));
  };
  const label = whole ? "All fields" : has_fields ? "All text and fields" : "Whole document";
  return h("details", { ontoggle: (event) => event.target.open && load() }, h("summary", {}, label), panel);
}
