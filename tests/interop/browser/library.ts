// A document's way through the library.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { field, follow, open, press, type Session, sees } from "./session.ts";

const RUNBOOK = `# Lighthouse runbook

The lighthouse lantern is inspected every morning before the harbour opens.

## Storms

During a storm the keeper refuels the lantern twice.`;
const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
const HOSTILE = `<script>alert(1)</script><img src=x onerror=alert(2)><svg onload=alert(3)>
<style>body{display:none}</style><p style="position:fixed" id="main">Kraken</p>
<iframe src="/sign-in"></iframe><link rel=stylesheet href=/x.css><base href="/x/">

[Kraken link](javascript:alert(4)) ![far](https://example.invalid/x.png)`;

export async function uploadSearchEditAndRestore(session: Session): Promise<void> {
  const { page } = session;
  await sees(page, "h2", "The library is empty");
  await open(page, "Add the first document");
  await drop(page, "runbook.md", RUNBOOK);
  await sees(page, "h1", "Review the import");
  assert.equal(await field(page, "title").inputValue(), "Lighthouse runbook");
  assert.match(await field(page, "description").inputValue(), /inspected every morning/);
  assert.match(await field(page, "tags").inputValue(), /lantern|lighthouse/);
  await field(page, "folder").fill("coast");
  await press(page, "Add it");
  await sees(page, "article", "refuels the lantern twice");
  await sees(page, "aside", "runbook.md");

  await open(page, "Library");
  await follow(page, page.locator(".facets").getByRole("link", { name: "coast" }));
  await page.keyboard.press("/");
  await page.keyboard.type("refue");
  await sees(page, "mark", "refuels");
  assert.equal(new URL(page.url()).searchParams.get("q"), "refue");
  await follow(page, page.locator(".hits a"));
  await sees(page, "#at--match:target + *", "refuels");

  await open(page, "Edit");
  const other = await session.newTab();
  await other.goto(page.url());
  const text = await field(page, "text").inputValue();
  await field(other, "text").fill(text.replace("twice", "thrice"));
  await press(other, "Save");
  await other.close();
  await field(page, "text").fill(`${text}\n\nThe foghorn is tested on Sundays.`);
  await press(page, "Save");
  session.expectRefusal(409);
  await sees(page, ".diff .added", "thrice");
  assert.match(await field(page, "text").inputValue(), /foghorn/);
  await press(page, "Save");
  await sees(page, "article", "foghorn");

  await open(page, "History");
  await sees(page, ".diff .added", "foghorn");
  await sees(page, ".diff .removed", "thrice");
  await follow(page, page.getByRole("navigation", { name: "Versions" }).getByRole("link").nth(1));
  await press(page, "Restore this version");
  await sees(page, "article", "thrice");
  await open(page, "Agent view");
  await sees(page, "pre", '"title": "Lighthouse runbook"');

  await page.getByRole("link", { name: "Delete" }).click();
  await press(page, "Delete");
  await press(page, "Undo the deletion");
  await sees(page, "article", "thrice");
}

export async function addAnImageAndCompleteIt({ page, url, expectRefusal }: Session) {
  await page.goto(url);
  await open(page, "Add knowledge");
  const choose = (name: string, mimeType: string, buffer: Buffer) =>
    field(page, "file").setInputFiles({ name, mimeType, buffer });
  await choose("broken.txt", "text/plain", Buffer.alloc(64));
  await sees(page, "[role=alert]", "broken.txt");
  expectRefusal(400);
  await choose("harbour-map.png", "image/png", Buffer.from(PIXEL, "base64"));
  await page.locator("article img[src^='data:image/png']").waitFor();
  await field(page, "title").fill("Harbour map");
  await field(page, "description").fill(
    "The harbour, with each berth and each buoy in the harbour",
  );
  await field(page, "tags").fill("");
  await press(page, "Add it");
  assert.equal(
    await page.locator("article img").evaluate((it: HTMLImageElement) => it.naturalWidth),
    1,
  );

  await open(page, "Library");
  await page.getByRole("link", { name: "Add what Harbour map lacks" }).click();
  assert.match(await field(page, "tags").inputValue(), /harbour/);
  await press(page, "Save");
  await page.locator(".card", { hasText: "Harbour map" }).getByLabel("Complete").waitFor();
}

export async function showAHostileNote({ page, url }: Session): Promise<void> {
  await page.goto(url);
  await open(page, "Add knowledge");
  await open(page, "Blank");
  await field(page, "title").fill("<img src=x onerror=alert(5)>");
  await field(page, "text").fill(HOSTILE);
  await press(page, "Save");
  await sees(page, "article", "Kraken link");
  assert.equal(await page.locator("#main").count(), 1);
  for (const view of ["Agent view", "History", "Library"]) await open(page, view);
  await page.getByRole("searchbox").fill("kraken");
  await sees(page, "mark", "Kraken");
}

function drop(page: Page, name: string, text: string): Promise<void> {
  return page.evaluate(
    (file) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([file.text], file.name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    { name, text },
  );
}
