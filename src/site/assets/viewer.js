// The full-screen viewer. A classic script, because a shared site is opened from a file, where modules do not load.
"use strict";
{
  /** @typedef {{ id: string, isVideo: boolean, time: string, label: string, strip: number }} Frame */

  const SWIPE_PIXELS = 50;
  /** The address names the photo that is shown, so that Back closes the viewer and a reload opens it again. */
  const MARK = "#photo-";
  const root = document.body.dataset.root ?? "/";
  const viewer = /** @type {HTMLDialogElement} */ (document.getElementById("viewer"));
  /** @param {string} selector */
  const part = (selector) => /** @type {HTMLElement} */ (viewer.querySelector(selector));
  const details = viewer.querySelector("a");
  /** @type {Frame[]} */
  let frames = [];
  let at = 0;

  /**
   * Every photo of a page or a drawer in order, with those that its strips leave out.
   * @param {Element} scope
   * @returns {Frame[]}
   */
  const framesOf = (scope) =>
    [...scope.querySelectorAll("[data-frames], [data-photo]:not([data-frames] *)")].flatMap((element, strip) => {
      const { frames: list, photo, label = "" } = /** @type {HTMLElement} */ (element).dataset;
      return (list ?? photo ?? "").split(",").map((line) => {
        const [id, kind, time = ""] = line.split(" ");
        return { id, isVideo: kind === "video", time, label, strip };
      });
    });

  /** @param {Frame} frame */
  const picture = (frame) => Object.assign(new Image(), { src: `${root}photo/${frame.id}/large.jpg`, alt: frame.label, draggable: false });

  /** @param {Frame} frame */
  const video = (frame) => Object.assign(document.createElement("video"), { src: `${root}photo/${frame.id}/video`, controls: true });

  /** @param {number} index */
  const show = (index) => {
    at = Math.max(0, Math.min(frames.length - 1, index));
    const frame = frames[at];
    // The time is a wall clock, so it is read and written in one zone.
    const time = frame.time && new Date(`${frame.time}Z`).toLocaleString("en-GB", { dateStyle: "full", timeStyle: "short", timeZone: "UTC" });
    part(".stage").replaceChildren(frame.isVideo ? video(frame) : picture(frame));
    part("strong").textContent = frame.label;
    part("span").textContent = [time, `${at + 1} of ${frames.length}`].filter(Boolean).join(" · ");
    history.replaceState(history.state, "", `${MARK}${frame.id}`);
    details?.setAttribute("href", `/photo/${frame.id}`);
    // A focused button that is then disabled would swallow the keys.
    part(".stage").focus();
    part("[data-step='-1']").toggleAttribute("disabled", at === 0);
    part("[data-step='1']").toggleAttribute("disabled", at === frames.length - 1);
    // The browser keeps what it has fetched, so the next step is instant.
    frames.slice(at + 1, at + 2).filter((next) => !next.isVideo).forEach(picture);
  };

  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("[data-photo]") : null;
    if (link instanceof HTMLElement && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      history.pushState({ isViewer: true }, "");
      open(link.closest("dialog, main") ?? document.body, link.dataset.photo);
    }
  });

  /** @param {Element} scope @param {string | undefined} id */
  const open = (scope, id) => {
    frames = framesOf(scope);
    const index = frames.findIndex((frame) => frame.id === id);
    if (index < 0) return;
    if (!viewer.open) viewer.showModal();
    show(index);
  };

  const followAddress = () => {
    if (location.hash.startsWith(MARK)) open(document.querySelector("main") ?? document.body, location.hash.slice(MARK.length));
    else viewer.close();
  };
  addEventListener("popstate", followAddress);
  followAddress();

  for (const button of viewer.querySelectorAll("button")) {
    const step = Number(button.dataset.step);
    button.addEventListener("click", () => (step === 0 ? viewer.close() : show(at + step)));
  }

  viewer.addEventListener("keydown", (event) => {
    const { strip } = frames[at];
    const nextEvent = frames.findIndex((frame) => frame.strip > strip);
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => show(at - 1),
      ArrowRight: () => show(at + 1),
      ArrowUp: () => show(frames.findIndex((frame) => frame.strip >= strip - 1)),
      ArrowDown: () => show(nextEvent < 0 ? frames.length : nextEvent),
      Home: () => show(0),
      End: () => show(frames.length),
      i: () => details?.click(),
    };
    if (event.key in keys && !(event.altKey || event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      keys[event.key]();
    }
  });

  let touchedAt = 0;
  viewer.addEventListener("pointerdown", (event) => (touchedAt = event.clientX));
  viewer.addEventListener("pointerup", (event) => {
    const moved = event.clientX - touchedAt;
    if (Math.abs(moved) > SWIPE_PIXELS && event.target instanceof HTMLImageElement) show(at - Math.sign(moved));
  });

  viewer.addEventListener("close", () => {
    part(".stage").replaceChildren();
    if (location.hash.startsWith(MARK) && history.state?.isViewer) history.back();
    else if (location.hash.startsWith(MARK)) history.replaceState(null, "", location.pathname + location.search);
    const scope = document.querySelector("dialog[open]") ?? document;
    /** @type {HTMLElement | null} */ (scope.querySelector(`[data-photo="${frames[at].id}"]`))?.focus();
  });
}
