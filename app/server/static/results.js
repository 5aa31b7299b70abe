// The hits: matches first, then near misses and other topics under headings of their own.

import { answerBox, card } from "./card.js";
import { counted, h } from "./dom.js";

const SECTIONS = {
  met: ["Matches"],
  near: ["Near misses", "on the topic, but outside a condition"],
  unstated: ["Not stated", "on the topic, but without a number that was asked for"],
  off: ["Off the topic", "the closest of the rest"],
};

const cards = new WeakMap(); // so that a card stays as it was opened when more are shown
const button = (label, onclick) => h("button.button", { type: "button", onclick }, label);
const onTopic = ({ met, near, unstated }) => met + near + unstated;

export function summary({ hits, counts }) {
  return `${counted(counts.met, "match", "matches")}, ${counted(hits.length, "result")} shown`;
}

/** `actions.more` and `actions.others` show more hits, and `actions.change` changes the state. */
export function results(screen, state, actions) {
  const [best] = screen.hits;
  const answer = screen.declined ? declined(screen.declined) : screen.answered && answerBox(best);
  const notes = screen.notes.map((note) => h("p.notice.note", {}, note));
  const head = [answer, notes, !answer && nothingMet(screen, state, actions)];
  const cardOf = (hit) => cards.get(hit) ?? cards.set(hit, card(hit, actions)).get(hit);
  const conditional = screen.plan.conditions.length > 0;
  const body = screen.dense
    ? h(
        "div.columns",
        {},
        column("ours", "numseek", screen.hits, conditional, cardOf),
        column("dense", "Plain dense search", screen.dense, conditional, cardOf),
      )
    : h("div", { id: "ours" }, sections(screen, cardOf));
  return [head, body, foot(screen, state, actions)];
}

function declined(why) {
  return h("section.notice", { id: "declined", "aria-label": "No answer" }, h("strong", {}, "No answer"), h("p", {}, why));
}

/** Names the cause: the index, the filters, the topic or the conditions. */
function nothingMet({ counts, documents, variant_key, hits, notes }, { strict, chosen, variants }, { change }) {
  if (counts.met) return null;
  const notice = (title, advice, ...buttons) => h("div.notice", {}, h("strong", {}, title), h("p", {}, advice), buttons);
  if (!documents) return notice("This index is empty", "Documents show up here as soon as they are added.");
  const clear = chosen.length > 0 && button("Clear the filters", () => change({ chosen: [] }));
  if (!onTopic(counts)) {
    if (clear) return notice("Nothing on this topic passes the filters", "Untick one, or try other words.", clear);
    return notice("Nothing found on this topic", hits.length ? "These lack some of its words." : "Try other words for it.");
  }
  const noun = variant_key && !variants ? "product" : "document";
  const found = `${counted(onTopic(counts), `${noun} is`, `${noun}s are`)} on the topic${clear ? " within the filters" : ""}.`;
  if (!counts.near) {
    const advice = notes.length ? "The note above says why." : "Try another measure or unit, or remove a condition.";
    return notice("Nothing on this topic has a number to compare", `${found} ${advice}`, clear);
  }
  const title = "Nothing on this topic meets every condition";
  if (!strict) return notice(title, `${found} These come closest. Click a condition to loosen it.`, clear);
  const relax = button("Show near misses", () => change({ strict: false }));
  return notice(title, `${found} Loosen or remove a condition above, or see what comes closest.`, relax, clear);
}

function sections({ hits, counts, plan }, cardOf) {
  return Object.entries(SECTIONS).map(([standing, [title, remark]]) => {
    const own = hits.filter((hit) => hit.standing === standing);
    const count = standing in counts && h("span.count", {}, counts[standing].toLocaleString("en"));
    const name = standing === "met" && !plan.conditions.length ? "Results" : title;
    const heading = h("h2", {}, name, " ", count, " ", remark && h("small", {}, remark));
    return own.length > 0 && h(`section.${standing}`, {}, heading, h("ol", {}, own.map(cardOf)));
  });
}

function column(id, title, hits, conditional, cardOf) {
  const dots = hits.length <= 20 && hits.map((hit) => h(`i.${hit.standing}`));
  const matching = hits.filter((hit) => hit.standing === "met").length;
  const score = conditional && [
    h("span.dots", { "aria-hidden": "true" }, dots),
    h("small", {}, `${matching} of ${hits.length} shown match`),
  ];
  return h("section", { id }, h("h2", {}, title, " ", hits.length > 0 && score), h("ol", {}, hits.map(cardOf)));
}

function foot({ hits, counts, documents, more, at_limit, plan, others }, { strict }, actions) {
  const total = strict ? counts.met : onTopic(counts);
  const progress = !(others && !strict) && `${hits.length.toLocaleString("en")} of ${total.toLocaleString("en")} shown`;
  if (more) return h("div.foot", {}, button("Show more", actions.more), progress && h("small", {}, progress));
  if (at_limit) return h("div.foot", {}, h("small", {}, "A search goes no deeper than this. Narrow it to see the rest."));
  const hasOthers = !strict && !others && total < documents && (plan.topic || plan.excluded);
  const showOthers = { type: "button", onclick: actions.others };
  return hasOthers && h("div.foot", {}, h("button.quiet", showOthers, "Show documents off the topic"));
}
