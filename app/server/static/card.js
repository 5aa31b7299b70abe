// One hit: what it is, then its passages, then a few of its fields.

import { call } from "./api.js";
import { pieces, revealCells } from "./blocks.js";
import { counted, fill, h, onDemand, outward } from "./dom.js";
import { about, passage } from "./evidence.js";

/** `actions.request` is the search that found it, and `actions.variants` lists a product's variants. */
export function card(hit, actions) {
  const { link, title } = hit;
  const fields = hit.fields.map(([name, value]) => h("span.field", {}, h("span", {}, name), " ", value));
  const showVariants = { type: "button", onclick: () => actions.variants(hit.product) };
  const variants = hit.other_variants > 0 && h("button.quiet", showVariants, counted(hit.other_variants, "other variant"));
  const alike = hit.has_similar && similar(hit, actions.request);
  const passages = h("div.passages", {}, hit.passages.map((each) => passage(hit, each, alike)));
  return h(
    `li.hit.${hit.standing}`,
    { tabindex: "-1", "data-id": hit.id },
    picture(hit),
    title && h("h3", { dir: "auto" }, link ? outward(link.href, pieces(title)) : pieces(title), " ", about(hit.about)),
    h("p.offer", {}, price(hit), hit.variant && listedVariant(hit.variant), variants),
    hit.standing === "off" && h("p.missing", {}, hit.missing || "Off the topic"),
    passages,
    hit.more_passages && morePassages(hit, passages, actions.request),
    h("div.source", {}, fields, h("code", {}, hit.id), link && !title && outward(link.href, link.label)),
  );
}

/** The best hit's answer to a question, and where it was found. */
export function answerBox({ passages: [{ answer, citation }], title, about: whose, id }) {
  const name = title?.map(({ text }) => text).join("");
  return h(
    "section.answer",
    { id: "answer", "aria-label": "Answer" },
    h("p", {}, h("strong", { dir: "auto" }, answer.text), " ", about(answer.about)),
    h("small", {}, "From ", [name ?? id, ...whose, citation].filter(Boolean).join(" · ")),
  );
}

function picture({ picture: src }) {
  return src && h("img.picture", { src, alt: "", loading: "lazy", onerror: (event) => event.target.remove() });
}

function price({ prices: [now, before] }) {
  return now && [h("b.price", {}, now), before && h("s", { title: "The former price" }, before)];
}

/** Variants that are a list in one record have no hits of their own to show. */
function listedVariant({ name, others }) {
  return [name && h("span", { dir: "auto" }, name), h("small", {}, counted(others, "other variant"))];
}

function similar({ id }, request) {
  const item = (other) => {
    const title = other.link ? outward(other.link.href, other.title) : h("a", { href: `?q=${encodeURIComponent(other.id)}` }, other.title);
    const words = [h("p", { dir: "auto" }, title), h("p.offer", {}, price(other)), h("small", {}, other.differences.join(" · "))];
    return h("li.alike", { "data-id": other.id }, picture(other), h("div", {}, words));
  };
  const show = (panel, { items, within }) => {
    const scope = within.length > 0 && h("small", {}, `Within: ${within.join(", ")}`);
    fill(panel, scope, items.length ? h("ul", {}, items.map(item)) : h("p", {}, "No other item is like it."));
  };
  return onDemand("similar", "Similar items", "ui/similar", { ...request, id }, show);
}

function morePassages(hit, list, request) {
  const shown = hit.passages.map(({ start }) => start);
  const problem = h("span", { role: "status" });
  const load = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      const { passages, more } = await call("ui/passages", { ...request, id: hit.id, shown });
      const added = passages.map((each) => passage(hit, each));
      shown.push(...passages.map(({ start }) => start));
      list.append(...added);
      added.forEach(revealCells);
      fill(problem, !more && "No other passages.");
      if (!more) list.closest(".hit").focus({ preventScroll: true });
      button.hidden = !more;
    } catch (error) {
      fill(problem, error.message);
    }
    button.ariaBusy = null;
  };
  const button = h("button.quiet", { type: "button", onclick: load }, "More passages");
  return h("p.more", {}, button, " ", problem);
}
