// Draws a text as the server laid it out: prose, headings, tables and page breaks, with the deciding numbers marked.

import { h } from "./dom.js";

export const pieces = (parts) => parts.map(piece);

/** `runOn` puts lines that were separate fields on one. */
export function blocks(parts, runOn = false) {
  return parts.map((block) => {
    if (block.kind === "table") return table(block.rows);
    if (block.kind === "page") return h("p.page-break", {}, `Page ${block.number}`);
    const own = runOn ? block.pieces.map((each) => ({ ...each, text: each.text?.replaceAll("\n", " · ") })) : block.pieces;
    return h(block.kind === "heading" ? "h4" : `p.text.${runOn ? "run-on" : ""}`, { dir: "auto" }, pieces(own));
  });
}

/** Scrolls each wide table sideways to its marked cell, which the row's name may otherwise cover. */
export function revealCells(root) {
  for (const frame of root.querySelectorAll(".table:has(mark)")) {
    const [cell, view] = [frame.querySelector(":is(td, th):has(mark)"), frame].map((each) => each.getBoundingClientRect());
    if (cell.right > view.right) frame.scrollLeft += cell.right - view.right;
  }
}

function piece({ text, gap, verdict, converted }) {
  if (gap) return h("span.gap", {}, gap);
  if (!verdict) return text;
  if (verdict === "struck") return h("s", {}, text);
  return [h(`mark.${verdict}`, {}, text), converted && h(`span.converted.${verdict}`, {}, `= ${converted}`)];
}

function table(rows) {
  const row = ({ kind, cells }) => {
    const cell = ({ span, figure, pieces: own }, at) => {
      const scope = kind === "head" ? "col" : at === 0 && !figure && kind !== "gap" && "row";
      return h(`${scope ? "th" : "td"}.${figure ? "figure" : ""}`, { scope, colspan: span > 1 && span }, pieces(own));
    };
    return h(`tr.${kind}`, {}, cells.map(cell));
  };
  return h("div.table", { tabindex: "0", role: "group", "aria-label": "Table" }, h("table", {}, h("tbody", {}, rows.map(row))));
}
