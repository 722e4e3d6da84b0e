// Usage: node firefox.cjs ADDRESS [KEY CERTIFICATE]. With those it goes through a TLS proxy under the name photos.test.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const http = require("node:http");
const https = require("node:https");
const { launch } = require("puppeteer-core");

async function behindProxy(address, key, certificate) {
  const { hostname, port, search } = new URL(address);
  const proxy = https.createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (request, response) => {
    const { method, url: path, headers } = request;
    request.pipe(http.request({ hostname, port, method, path, headers }, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))));
  });
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve).unref());
  return `https://photos.test:${proxy.address().port}/${search}`;
}

async function main(address, ...tls) {
  const browser = await launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
    acceptInsecureCerts: true,
    extraPrefsFirefox: { "network.dns.localDomains": "photos.test", "network.proxy.type": 0 },
  });
  try {
    const page = await browser.newPage();
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    const see = async (selector, text = "") => {
      const has = (selector, text) => [...document.querySelectorAll(selector)].some((it) => it.textContent.includes(text));
      for (let tries = 0; !(await page.evaluate(has, selector, text).catch(() => false)); tries++) {
        assert(tries < 300, `${page.url()} has no ${selector} with "${text}"`);
        await new Promise((resolve) => setTimeout(resolve, 100));
      }
    };
    await page.setViewport({ width: 1280, height: 800 });
    await page.goto(tls.length > 0 ? await behindProxy(address, ...tls) : address);
    if (tls.length > 0) await page.click(".card");
    await see(".pin:enabled");
    await page.click("[data-photo]");
    await page.keyboard.press("ArrowDown");
    await see("#viewer[open] strong", "Hotel Andorinha");
    await page.evaluate(() => history.back());
    await see("#viewer:not([open])");
    if (tls.length > 0) {
      await page.click("section.tag .why");
      await see(".drawer[open] [name=label]");
      await page.type(".drawer [name=label]", " by night\n");
      await see("[role=status]", "by night");
    }
    assert.deepEqual(problems, []);
  } finally {
    await browser.close();
  }
}

main(...process.argv.slice(2));
