// Conveniences for the server's pages. Every link and form also works without them.
"use strict";
{
  const SCROLL = "scroll";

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

  /** Opens "Why?" beside the page, to which its corrections then return. @param {HTMLAnchorElement} link */
  const openDrawer = async (link) => {
    const content = await fetchPart(link.href, ".case");
    content.querySelectorAll("[name=back]").forEach((field) => field.setAttribute("value", address.pathname + address.search));
    const close = Object.assign(document.createElement("form"), { method: "dialog" });
    close.append(Object.assign(document.createElement("button"), { textContent: "✕", ariaLabel: "Close" }));
    const drawer = Object.assign(document.createElement("dialog"), { className: "drawer", ariaLabel: "Why?" });
    drawer.append(close, content);
    drawer.addEventListener("close", () => drawer.remove());
    drawer.addEventListener("click", (event) => {
      if (event.target === drawer && event.offsetX < 0) drawer.close();
    });
    document.querySelector(".drawer")?.remove();
    document.body.append(drawer);
    drawer.showModal();
  };

  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a.why, a[data-back]") : null;
    if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const isBack = "back" in link.dataset;
    if (isBack && history.length < 2) return;
    event.preventDefault();
    if (isBack) history.back();
    else openDrawer(link);
  });

  document.addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.method !== "post") return;
    if (document.querySelector("form[aria-busy]")) return event.preventDefault();
    form.ariaBusy = "true";
    sessionStorage.setItem(SCROLL, `${scrollY}`);
  });
  addEventListener("pageshow", () => document.querySelector("form[aria-busy]")?.removeAttribute("aria-busy"));

  const editor = document.querySelector("textarea");
  editor?.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editor.form?.requestSubmit();
  });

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
