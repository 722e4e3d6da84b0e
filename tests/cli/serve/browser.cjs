// Usage: node browser.cjs SCENARIO ADDRESS. Any error in the page, or request that leaves its origin, fails the run.
const assert = require("node:assert/strict");
const { chromium } = require("playwright-core");

const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const link = (scope, name) => scope.getByRole("link", { name, exact: true });
const heading = (page, name) => page.getByRole("heading", { name, exact: true });
const event = (page, label) => page.locator("section.tag", { hasText: label });

/** Waits until the map has painted its route, and has numbered the timeline. */
async function seeMap(page) {
  await page.locator(".pin:enabled").first().waitFor();
  for (let tries = 0; ; tries++) {
    const painted = await page.locator("canvas").evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((value, at) => at % 4 === 3 && value > 0).length;
    });
    if (painted > 2000) return;
    assert(tries < 200, "the map is blank");
    await page.waitForTimeout(100);
  }
}

async function stepThroughPhotos(page) {
  const viewer = page.locator("#viewer");
  await page.locator("[data-photo]").first().click();
  for (const [key, shown] of [["ArrowLeft", "15:40 · 1 of"], ["ArrowRight", "15:44 · 2 of"], ["ArrowDown", "Hotel Andorinha"], ["End", "16:50"], ["Home", "· 1 of"]]) {
    await page.keyboard.press(key);
    await viewer.getByText(shown).waitFor();
    assert(await viewer.locator("img").evaluate((image) => image.decode().then(() => image.naturalWidth > 0)));
  }
  await page.keyboard.press("Escape");
  await viewer.waitFor({ state: "hidden" });
}

async function tour(page) {
  assert(!page.url().includes("token"));
  await page.locator(".card", { hasText: "Lisbon, May 2024" }).click();
  await seeMap(page);
  await page.getByText("onerror=alert(1)").waitFor();
  await stepThroughPhotos(page);
  const story = page.url();

  // Rename in the drawer, reload, and undo from the list.
  await link(event(page, "Castelo"), "Why?").click();
  const drawer = page.locator(".drawer");
  await drawer.locator(".reasons").getByText("The map puts it at Castelo das Gaivotas").waitFor();
  assert(await drawer.locator(".checks").isHidden());
  await drawer.getByText("as formulas").click();
  await drawer.locator(".checks .true", { hasText: "from map" }).first().waitFor();
  await drawer.getByLabel("Label").fill("On the ramparts");
  await button(drawer, "Rename").click();
  await page.getByRole("status").getByText("On the ramparts").waitFor();
  await page.reload();
  await heading(page, "On the ramparts").waitFor();
  assert.equal(await page.getByRole("status").count(), 0);
  await link(page, "Corrections").click();
  await button(page.locator("li", { hasText: "On the ramparts" }), "Undo").click();
  await page.getByText("is undone").waitFor();
  await page.goto(story);
  await heading(page, "Visit to Castelo das Gaivotas").waitFor();

  // Accept an alternative with one click, and undo it from the note.
  await link(page, "Review").click();
  const doubtful = page.locator(".review", { has: page.getByTitle("Accept this instead") }).first();
  const label = await doubtful.locator("h2").innerText();
  await link(doubtful, "Why?").click();
  await button(drawer, "Accept").first().click();
  await page.getByRole("status").getByText(`"${label}" is of the class`).waitFor();
  await button(page.getByRole("status"), "Undo").click();
  await page.getByText("is undone").waitFor();
  await heading(page, label).first().waitFor();

  // Move a photo that is picked in the grid.
  await page.goto(story);
  await link(page, "Visit to Castelo das Gaivotas").click();
  await page.getByLabel("Select").last().check();
  await page.getByLabel("Event", { exact: true }).selectOption({ index: 1 });
  await button(page, "Move").click();
  await button(page.getByRole("dialog"), "Apply").click();
  await page.getByRole("status").getByText("belongs to").waitFor();
  await page.getByLabel("Select").last().check();
  await button(page, "Move").click({ trial: true, timeout: 2000 });

  // The sliders fetch a new selection.
  await page.goto(story);
  await link(page, "Enrich").click();
  await page.getByLabel("Your own photos").selectOption({ label: "photos/friend" });
  await page.locator("#enriched .own").first().waitFor();
  const added = page.locator("#enriched :is(.similar, .different)");
  const before = await added.count();
  await page.locator("[name=a]").fill("2");
  await added.nth(before).waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: /^Download all/ }).click()]);
  const archive = require("node:fs").readFileSync(await download.path());
  assert.equal(archive.readUInt16LE(archive.length - 12), await page.locator("#enriched .thumb").count());

  await link(page, "SPARQL").click();
  await page.getByLabel("Query").fill("SELECT ?photo { ?photo lore:witnesses/rdfs:label 'Dinner at Tasca da Sardinha' }");
  await page.keyboard.press("Control+Enter");
  await page.getByText(/^\d rows/).waitFor();
  assert((await page.locator("td img").count()) >= 3);
  await page.getByRole("link", { name: /^Meals/ }).click();
  await page.locator("td", { hasText: "Tasca da Sardinha" }).first().waitFor();

  // No page is wider than a phone.
  await page.setViewportSize({ width: 360, height: 740 });
  const others = ["/", "/review", "/search?class=Meal", "/query?query=timeline", "/ontology", "/corrections", "/cameras", "/people", "/places", "/yearly", "/activity"];
  for (const address of [...["", "/why", "/highlights", "/cameras", "/enrich"].map((view) => story + view), ...others]) {
    await page.goto(new URL(address, story).href);
    assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), address);
  }
}

async function corrections(page) {
  const [note, question] = [page.getByRole("status"), page.locator("dialog .question")];
  const open = (path) => page.goto(new URL(path, page.url()).href);
  await page.locator(".card", { hasText: "Lisbon, May 2024" }).click();
  await seeMap(page);
  const story = page.url();

  // An empty offset is refused, and a large change is asked about.
  await link(page, "Cameras").last().click();
  const clock = page.locator(".clock", { has: page.getByRole("heading", { name: /Compact/ }) });
  await clock.getByText("Too little shows").waitFor();
  await clock.getByText("Set this clock yourself").click();
  await button(clock, "Move them").click();
  await clock.getByRole("alert").getByText("how far the clock was").waitFor();
  await clock.getByLabel("Hours").fill("4");
  await button(clock, "Move them").click();
  await question.getByText("moves 8 photos of Compact forward by 4 h").waitFor();
  await link(question, "Cancel").click();

  // Two pictures side by side set a clock.
  await link(clock, "Pick two photos of one moment").click();
  await page.locator(".candidates button").nth(12).click();
  await question.locator("img").nth(1).waitFor();
  await button(question, "Apply").click();
  await note.getByText("are of one moment").waitFor();
  await open("/corrections");
  await page.locator(".rows li:has(img)").getByRole("link", { name: /^The clock of Compact/ }).click();
  await page.getByText("You have set this clock").waitFor();

  // What was typed outlasts a failed request.
  await page.goto(story);
  await link(event(page, "Tasca"), "Why?").click();
  const drawer = page.locator(".drawer");
  await drawer.getByLabel("Label").fill("Sardines");
  await page.route("**/correct", (route) => route.abort(), { times: 1 });
  await button(drawer, "Rename").click();
  await drawer.getByRole("alert").getByText("did not answer").waitFor();
  await button(drawer, "Rename").click();
  await note.getByText("Sardines").waitFor();

  // Undoing a merge that was renamed asks about the renaming.
  await link(event(page, "Sardines"), "Why?").click();
  await drawer.getByLabel("Event", { exact: true }).selectOption({ index: 1 });
  await button(drawer, "Merge").click();
  await note.getByText("are one").waitFor();
  await link(event(page, "Sardines"), "Why?").first().click();
  await drawer.getByLabel("Label").fill("The evening");
  await button(drawer, "Rename").click();
  await note.getByText("The evening").waitFor();
  await open("/corrections");
  await button(page.locator("li", { hasText: "are one" }), "Undo").click();
  await question.getByText("The evening").waitFor();
  await button(question, "Undo them all").click();
  await page.getByText("is undone").waitFor();
  assert.equal(await page.locator(".rows li").count(), 2);

  // The queue works from the keyboard, and keeps its place.
  await open("/review");
  const [second, third] = (await page.locator(".review h2").allInnerTexts()).slice(1);
  await page.keyboard.press("j");
  await page.keyboard.press("y");
  await note.getByText(`"${second}" is right`).waitFor();
  await page.locator(".review:focus", { hasText: third }).waitFor();
}

async function browsing(page) {
  const viewer = page.locator("#viewer");
  await page.getByRole("searchbox", { name: "Search" }).fill("meals in Lisbon");
  await page.keyboard.press("Enter");
  await heading(page, "2 events").waitFor();
  await link(page, "Remove meal").click();
  await page.locator(".card", { hasText: "Lisbon, May 2024" }).click();
  await seeMap(page);
  const story = page.url();

  // Events that share a label are still steps of their own. A reload keeps the photo, and Back closes the viewer.
  await page.locator("[data-photo]").first().click();
  await page.keyboard.press("ArrowDown");
  await viewer.getByText("17:05 · 3 of").waitFor();
  await page.reload();
  await viewer.getByText("17:05 · 3 of").waitFor();
  await page.goBack();
  await viewer.waitFor({ state: "hidden" });
  assert.equal(page.url(), story);

  // Zoomed far out, all the stops share the pin in the middle.
  const canvas = page.locator("canvas");
  for (let step = 0; step < 9; step++) await button(page, "Zoom out").click();
  await page.waitForTimeout(200);
  await canvas.click();
  await page.locator(".visits").getByText("Tasca da Sardinha").waitFor();
  assert.equal(await canvas.evaluate((element) => getComputedStyle(element).touchAction), "none");

  await link(page, "Highlights").click();
  await page.getByText(/\d+ of 32 photos/).waitFor();
  await page.goto(story);
  await link(page, "Friday 17 May 2024").click();
  await link(page, "Saturday 18 May 2024 ›").click();
  await heading(page, "Saturday 18 May 2024").waitFor();
}

const scenarios = {
  tour,
  browsing,
  corrections,
  shared: async (page) => {
    await seeMap(page);
    await stepThroughPhotos(page);
  },
  // No tile is a picture, so the map must show its own ground.
  tiles: async (page) => {
    await page.waitForLoadState("networkidle");
    const painted = (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.filter((value) => value > 0).length;
    assert((await page.locator("canvas").evaluate(painted)) > 8000);
  },
};

async function main(scenario, address) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(60_000);
    const problems = [];
    const isMeant = (message) => scenario === "corrections" && message.location().url.endsWith("/correct");
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("dialog", (dialog) => problems.push(dialog.message()));
    page.on("console", (message) => message.type() === "error" && !isMeant(message) && problems.push(message.text()));
    page.on("request", (request) => scenario === "tiles" || new URL(request.url()).origin === new URL(address).origin || problems.push(request.url()));
    await page.goto(address);
    await scenarios[scenario](page);
    assert.deepEqual(problems, []);
  } finally {
    await browser.close();
  }
}

main(...process.argv.slice(2));
