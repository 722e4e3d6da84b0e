// Conveniences for the server's pages. Every link and form also works without them.
"use strict";
{
  const [SCROLL, REVIEWED] = ["scroll", "reviewed"];

  // The note of a correction is shown once, and not again on a reload.
  const address = new URL(location.href);
  const isAfterChange = ["noted", "undone"].some((name) => address.searchParams.has(name));
  if (isAfterChange) {
    address.searchParams.delete("noted");
    address.searchParams.delete("undone");
    history.replaceState(null, "", address);
    scrollTo(0, Number(sessionStorage.getItem(SCROLL)));
  }

  /**
   * One element of another page, or else that page's message.
   * @param {string} url
   * @param {string} selector
   */
  const fetchPart = async (url, selector) => {
    const reply = await fetch(url, { headers: { Accept: "text/html" } });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    return page.querySelector(selector) ?? page.querySelector("main") ?? page.body;
  };

  /** Shows part of a page over this one. @param {Element} content @param {string} label @param {string} [className] */
  const openDialog = (content, label, className = "") => {
    const dialog = Object.assign(document.createElement("dialog"), { className, ariaLabel: label });
    dialog.append(content);
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
    return dialog;
  };

  /** Opens "Why?" beside the page, to which its corrections then return. @param {HTMLAnchorElement} link */
  const openDrawer = async (link) => {
    const content = await fetchPart(link.href, ".case");
    content.querySelectorAll("[name=back]").forEach((field) => field.setAttribute("value", address.pathname + address.search));
    const close = Object.assign(document.createElement("form"), { method: "dialog" });
    const cross = Object.assign(document.createElement("button"), { textContent: "✕", ariaLabel: "Close" });
    close.append(cross);
    document.querySelector(".drawer")?.remove();
    const drawer = openDialog(content, "Why?", "drawer");
    drawer.prepend(close);
    cross.focus();
    drawer.addEventListener("click", (event) => {
      if (event.target === drawer && event.offsetX < 0) drawer.close();
    });
  };

  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a.why, a[data-back]") : null;
    if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const [isBack, dialog] = ["back" in link.dataset, link.closest("dialog")];
    if (isBack && !dialog && history.length < 2) return;
    event.preventDefault();
    if (!isBack) openDrawer(link);
    else if (dialog) dialog.close();
    else history.back();
  });

  /**
   * Posts a form without leaving the page, so that a failure loses nothing that was typed.
   * @param {HTMLFormElement} form
   * @param {HTMLElement | null} submitter
   * @returns {Promise<string | undefined>} Why it failed, if it did.
   */
  const post = async (form, submitter) => {
    const body = new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, `${value}`]));
    // A field named "action" hides the property.
    const reply = await fetch(form.getAttribute("action") ?? "", { method: "POST", body, headers: { Accept: "text/html" } });
    if (reply.redirected) {
      sessionStorage.setItem(SCROLL, `${scrollY}`);
      location.assign(reply.url);
      return new Promise(() => {});
    }
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const question = page.querySelector(".question");
    if (question) return void openDialog(question, page.querySelector("h1")?.textContent ?? "");
    return (page.querySelector("main .lines") ?? page.body).textContent ?? reply.statusText;
  };

  document.addEventListener("submit", async (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.method !== "post") return;
    event.preventDefault();
    if (document.querySelector("form[aria-busy]")) return;
    form.querySelector(".failure")?.remove();
    form.ariaBusy = "true";
    const failure = await post(form, event.submitter).catch(() => "The server did not answer. Try again when it is running.");
    form.ariaBusy = null;
    if (failure) form.append(Object.assign(document.createElement("p"), { className: "failure", role: "alert", textContent: failure }));
  });
  addEventListener("pageshow", () => document.querySelector("form[aria-busy]")?.removeAttribute("aria-busy"));

  // The review queue keeps its place when the event that was answered leaves it.
  const queue = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".review"))];
  if (queue.length) {
    let current = isAfterChange ? Math.min(Number(sessionStorage.getItem(REVIEWED)), queue.length - 1) : 0;
    queue.forEach((item, at) => item.addEventListener("focusin", () => sessionStorage.setItem(REVIEWED, `${(current = at)}`)));
    queue[current].focus({ preventScroll: true });
    document.addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof Element && event.target.closest("input, select, textarea, dialog");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const key = event.key.toLowerCase();
      if (key === "j" || key === "k") return queue[current + (key === "j" ? 1 : -1)]?.focus();
      const target = key === "u" ? document.querySelector(".toast button") : queue[current].querySelector(`[data-key="${CSS.escape(key)}"]`);
      if (target instanceof HTMLElement) target.click();
    });
  }

  // A live form replaces one part of the page whenever a field changes.
  const live = document.querySelector("form[data-live]");
  if (live instanceof HTMLFormElement) {
    const result = /** @type {HTMLElement} */ (document.getElementById(live.dataset.live ?? ""));
    let latest = "";
    live.addEventListener("input", ({ target }) => {
      const shown = target instanceof HTMLInputElement && target.closest("label")?.querySelector("output");
      if (shown) shown.value = target.value;
    });
    live.addEventListener("change", async () => {
      const url = `?${new URLSearchParams([...new FormData(live)].map(([name, value]) => [name, `${value}`]))}`;
      [latest, result.ariaBusy] = [url, "true"];
      const part = await fetchPart(url, `#${result.id}`);
      if (url !== latest) return;
      result.replaceChildren(...part.childNodes);
      result.ariaBusy = null;
      history.replaceState(null, "", url);
    });
  }
}
