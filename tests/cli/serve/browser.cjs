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
  await page.getByRole("status").getByText("belongs to").waitFor();

  // The sliders fetch a new selection.
  await page.goto(story);
  await link(page, "Enrich").click();
  await page.getByLabel("Your own photos").selectOption({ label: "photos/friend" });
  await page.locator("#enriched .own").first().waitFor();
  const added = page.locator("#enriched :is(.similar, .different)");
  const before = await added.count();
  await page.locator("[name=a]").fill("2");
  await added.nth(before).waitFor();

  await link(page, "SPARQL").click();
  await page.getByLabel("Query").fill("SELECT ?photo { ?photo lore:witnesses/rdfs:label 'Dinner at Tasca da Sardinha' }");
  await page.keyboard.press("Control+Enter");
  await page.getByText(/^\d rows/).waitFor();
  assert((await page.locator("td img").count()) >= 3);
  await page.getByRole("link", { name: /^Meals/ }).click();
  await page.locator("td", { hasText: "Tasca da Sardinha" }).first().waitFor();

  // No page is wider than a phone.
  await page.setViewportSize({ width: 360, height: 740 });
  const others = ["/", "/review", "/search?class=Meal", "/query?query=timeline", "/ontology", "/corrections", "/cameras"];
  for (const address of [...["", "/why", "/cameras", "/enrich"].map((view) => story + view), ...others]) {
    await page.goto(new URL(address, story).href);
    assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), address);
  }
}

const scenarios = {
  tour,
  shared: async (page) => {
    await seeMap(page);
    await stepThroughPhotos(page);
  },
  tiles: (page) => page.waitForLoadState("networkidle"),
};

async function main(scenario, address) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(60_000);
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("dialog", (dialog) => problems.push(dialog.message()));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("request", (request) => scenario === "tiles" || new URL(request.url()).origin === new URL(address).origin || problems.push(request.url()));
    await page.goto(address);
    await scenarios[scenario](page);
    assert.deepEqual(problems, []);
  } finally {
    await browser.close();
  }
}

main(...process.argv.slice(2));
