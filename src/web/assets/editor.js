// Highlighting and completion for the query page. The text stays in a plain textarea, over a coloured copy of itself.
"use strict";
{
  const form = /** @type {HTMLFormElement} */ (document.querySelector("form.editor"));
  const area = /** @type {HTMLTextAreaElement} */ (form.querySelector("textarea"));
  const KEYWORDS = `ASC ASK AVG BASE BIND BOUND BY CONCAT CONSTRUCT CONTAINS COUNT DESC DESCRIBE DISTINCT EXISTS FILTER FROM GRAPH
    GROUP GROUP_CONCAT HAVING LIMIT MAX MIN MINUS MONTH NOT OFFSET OPTIONAL ORDER PREFIX REGEX SAMPLE SELECT SERVICE STR
    SUM UNION VALUES WHERE YEAR AS IN`.split(/\s+/);
  const TERMS = (form.dataset.terms ?? "").split(" ");
  const MOST_OFFERED = 8;
  const TOKEN = /(?<iri><[^\s<>"]*>)|(?<comment>#.*)|(?<text>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|(?<variable>[?$]\w+)|(?<name>[\w-]*:[\w-]*)|(?<word>\w+)|[^]/gu;

  const copy = Object.assign(document.createElement("pre"), { ariaHidden: "true" });
  const offers = Object.assign(document.createElement("ul"), { id: "offers", role: "listbox", hidden: true });
  const frame = Object.assign(document.createElement("div"), { className: "frame" });
  area.before(frame);
  frame.append(copy, area, offers);
  area.setAttribute("aria-controls", offers.id);
  area.ariaAutoComplete = "list";
  const caret = document.createElement("span");
  let chosen = 0;

  /** The name that is being typed. */
  const typed = () => /[?$]?[\w:-]*$/u.exec(area.value.slice(0, area.selectionStart))?.[0] ?? "";

  const highlight = () => {
    const start = area.selectionStart - typed().length;
    const pieces = [...area.value.matchAll(TOKEN)].flatMap((token) => {
      const kind = Object.entries(token.groups ?? {}).find(([, text]) => text)?.[0];
      const className = kind === "word" ? (KEYWORDS.includes(token[0].toUpperCase()) ? "keyword" : "") : kind;
      const piece = className ? Object.assign(document.createElement("span"), { className, textContent: token[0] }) : token[0];
      return token.index <= start && start < token.index + token[0].length ? [caret, piece] : [piece];
    });
    copy.replaceChildren(...pieces, "\n");
    copy.scrollTop = area.scrollTop;
  };

  /** @param {string} word */
  const candidates = (word) => {
    const lower = word.toLowerCase();
    if (/^[?$]/u.test(word)) return [...new Set(area.value.match(/[?$]\w+/gu))].filter((name) => name.startsWith(word));
    const begins = (/** @type {string} */ name) => name.toLowerCase().startsWith(lower);
    const byName = TERMS.filter((term) => begins(term.replace(/^.*[:#/]/u, "")));
    return word.length < 2 ? [] : [...new Set([...KEYWORDS.filter(begins), ...TERMS.filter(begins), ...byName])];
  };

  /** @param {number} at */
  const choose = (at) => {
    chosen = (at + offers.children.length) % offers.children.length;
    [...offers.children].forEach((offer, index) => (offer.ariaSelected = `${index === chosen}`));
    area.setAttribute("aria-activedescendant", `offer${chosen}`);
  };

  const offer = () => {
    const word = typed();
    const all = candidates(word);
    const shown = all.includes(word) && all.length === 1 ? [] : all.filter((name) => name !== word).slice(0, MOST_OFFERED);
    offers.replaceChildren(...shown.map((name, at) => Object.assign(document.createElement("li"), { id: `offer${at}`, role: "option", textContent: name })));
    offers.hidden = !shown.length;
    offers.style.top = `${caret.offsetTop + caret.offsetHeight - area.scrollTop}px`;
    offers.style.left = `${Math.max(0, Math.min(caret.offsetLeft, frame.clientWidth - offers.offsetWidth))}px`;
    if (shown.length) choose(0);
  };

  /** @param {Element} taken */
  const accept = (taken) => {
    area.setRangeText(taken.textContent ?? "", area.selectionStart - typed().length, area.selectionStart, "end");
    offers.hidden = true;
    highlight();
  };

  area.addEventListener("input", () => [highlight, offer].forEach((step) => step()));
  area.addEventListener("scroll", () => (copy.scrollTop = area.scrollTop));
  ["blur", "click"].forEach((kind) => area.addEventListener(kind, () => (offers.hidden = true)));
  offers.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    if (event.target instanceof HTMLLIElement) accept(event.target);
  });
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return form.requestSubmit();
    if (offers.hidden) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") choose(chosen + (event.key === "ArrowDown" ? 1 : -1));
    else if (event.key === "Tab") accept(offers.children[chosen]);
    else if (event.key === "Escape") offers.hidden = true;
    else return void (offers.hidden ||= event.key.startsWith("Arrow"));
    event.preventDefault();
  });
  highlight();
}
