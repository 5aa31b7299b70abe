// The hits: matches first, then near misses and other topics under headings of their own.

import { call } from "./api.js";
import { counted, fill, h } from "./dom.js";

const SECTIONS = {
  met: ["Matches"],
  near: ["Near misses", "on the topic, but outside a condition"],
  unstated: ["Not stated", "on the topic, but without these numbers"],
  off: ["Off the topic", "the closest of the rest"],
};
const SIGNS = { met: "✓", boundary: "≈", weak: "?", missed: "✕", unstated: "–", sorted: "↕" };

const matching = (hits) => hits.filter((hit) => hit.standing === "met").length;

export function summary({ hits }) {
  return `${counted(hits.length, "result")} shown, ${counted(matching(hits), "match", "matches")} among them`;
}

/** `actions.more` shows more hits and `actions.relax` admits near misses; each is false where it does not apply. */
export function results(screen, actions) {
  const notes = screen.notes.map((note) => h("p.notice.note", {}, note));
  const more = screen.more && actions.more && h("button.button.more", { type: "button", onclick: actions.more }, "Show more");
  if (!screen.dense) return [notes, h("div", { id: "ours" }, nothingMet(screen, actions), sections(screen)), more];
  const conditional = screen.plan.conditions.length > 0;
  return [
    notes,
    h(
      "div.columns",
      {},
      column("ours", "numseek", screen.hits, conditional, !screen.hits.length && nothingMet(screen, actions)),
      column("dense", "Plain dense search", screen.dense, conditional),
    ),
    more,
  ];
}

function nothingMet({ hits, documents, plan }, { relax }) {
  if (matching(hits)) return null;
  const notice = (title, advice, button) => h("div.notice", {}, h("strong", {}, title), h("p", {}, advice), button);
  if (!documents) return notice("This index is empty", "Documents show up here as soon as they are added.");
  if (relax && !hits.length) {
    const button = h("button.button", { type: "button", onclick: relax }, "Show near misses");
    return notice("Nothing meets every condition", "Loosen or remove one above, or see what comes closest.", button);
  }
  if (!plan.conditions.length || hits.every((hit) => hit.standing === "off")) {
    return notice("Nothing found on this topic", "Try other words for it.");
  }
  return notice("Nothing on this topic meets every condition", "These come closest. Click a condition to loosen it.");
}

function sections({ hits, more, plan }) {
  const runs = [];
  for (const hit of hits) {
    if (runs.at(-1)?.[0].standing === hit.standing) runs.at(-1).push(hit);
    else runs.push([hit]);
  }
  return runs.map((run) => {
    const { standing } = run[0];
    const [title, remark] = standing === "met" && !plan.conditions.length ? ["Results"] : SECTIONS[standing];
    const count = `${run.length}${more && run === runs.at(-1) ? "+" : ""}`;
    const heading = h("h2", {}, title, " ", h("span.count", {}, count), " ", remark && h("small", {}, remark));
    return h(`section.${standing}`, {}, heading, h("ol", {}, run.map(card)));
  });
}

function column(id, title, hits, conditional, notice) {
  const dots = hits.length <= 20 && hits.map((hit) => h(`i.${hit.standing}`));
  const score = conditional && [
    h("span.dots", { "aria-hidden": "true" }, dots),
    h("small", {}, `${matching(hits)} of ${hits.length} match`),
  ];
  return h("section", { id }, h("h2", {}, title, " ", score), notice, h("ol", {}, hits.map(card)));
}

function card(hit) {
  const text = h("p.text", { dir: "auto" }, hit.pieces.map(piece));
  const fields = hit.fields.map(([name, value]) => h("span.field", {}, h("span", {}, name), " ", value));
  const off = hit.standing === "off" && h("span.verdict.off", {}, "off the topic");
  return h(
    `li.hit.${hit.standing}`,
    { tabindex: "-1", "data-id": hit.id },
    hit.title && h("h3", { dir: "auto" }, hit.title),
    text,
    !hit.whole && expander(hit),
    h("div.facts", {}, hit.verdicts.map(verdict), off, h("span.source", {}, fields, h("code", {}, hit.id))),
  );
}

function piece({ text, gap, verdict, converted }) {
  if (gap) return h("span.gap", {}, gap);
  if (!verdict) return text;
  return [h(`mark.${verdict}`, {}, text), converted && h(`span.converted.${verdict}`, {}, `= ${converted}`)];
}

function verdict({ verdict, label, remark }) {
  const sign = h("span.sign", { role: "img", "aria-label": verdict }, SIGNS[verdict]);
  return h(`span.verdict.${verdict}`, {}, sign, h("span", {}, label, remark && [" ", h("em", {}, remark)]));
}

function expander(hit) {
  const whole = h("p.text", { dir: "auto" });
  const load = () =>
    call(`documents/${encodeURIComponent(hit.id)}`).then(
      (stored) => fill(whole, stored.text),
      (error) => fill(whole, error.message),
    );
  return h("details", { ontoggle: (event) => event.target.open && load() }, h("summary", {}, "Whole document"), whole);
}
