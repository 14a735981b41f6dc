// A server, and a browser that counts every complaint of its console as a failure.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Locator, type Page } from "playwright-core";

/** Long enough for a loaded machine. A run that passes never waits for it. */
const PATIENCE_MILLISECONDS = 120_000;

export interface Session {
  page: Page;
  url: string;
  /** Another tab of the same user. */
  newTab(): Promise<Page>;
  /** Takes back the one complaint that a refused request causes. */
  expectRefusal(status: number): void;
}

export async function withSession(
  kbdb: string,
  options: string[],
  work: (session: Session) => Promise<void>,
): Promise<void> {
  const browser = await chromium.launch({ executablePath: findChromium() });
  const server = spawn(kbdb, ["serve", "--port", "0", ...options], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const ended = once(server, "exit").then(() => assert.fail("the server ended"));
    const [line] = await Promise.race([once(createInterface(server.stdout), "line"), ended]);
    const { url, link } = JSON.parse(line);
    const context = await browser.newContext();
    context.setDefaultTimeout(PATIENCE_MILLISECONDS);
    const complaints: string[] = [];
    // A breach of the content security policy is such a message too.
    context.on("console", (it) => complaints.push(it.text()));
    context.on("weberror", (it) => complaints.push(String(it.error())));
    context.on("dialog", (it) => {
      complaints.push(`a dialog of the type ${it.type()} opened`);
      return it.accept();
    });
    context.on("request", (it) => {
      if (!it.url().startsWith(url)) complaints.push(`${it.url()} was requested`);
    });
    const page = await context.newPage();
    await page.goto(link);
    await work({
      page,
      url,
      newTab: () => context.newPage(),
      expectRefusal(status) {
        const at = complaints.findIndex((it) => it.includes(`status of ${status}`));
        assert.notEqual(at, -1, `no request was refused with ${status}`);
        complaints.splice(at, 1);
      },
    });
    assert.deepEqual(complaints, []);
  } finally {
    await browser.close();
    server.kill();
  }
}

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = process.env.CHROMIUM ?? folders.map((it) => join(it, "chromium")).find(existsSync);
  return found ?? assert.fail("install chromium, or name its executable in CHROMIUM");
}

/** Waits until a part of the page says something. */
export function sees(page: Page, selector: string, text: string | RegExp): Promise<void> {
  return page.locator(selector).filter({ hasText: text, visible: true }).first().waitFor();
}

/** Waits until the next page has its script, too. */
export async function follow(page: Page, control: Locator): Promise<void> {
  await Promise.all([page.waitForEvent("load"), control.click()]);
}

export function press(page: Page, name: string): Promise<void> {
  return follow(page, page.getByRole("button", { name, exact: true }));
}

export function open(page: Page, name: string): Promise<void> {
  return follow(page, page.getByRole("link", { name, exact: true }).first());
}

export function field(page: Page, name: string): Locator {
  return page.locator(`main [name="${name}"], dialog [name="${name}"]`);
}
