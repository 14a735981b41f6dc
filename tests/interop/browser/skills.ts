// A skill's way from the builder, through the Commons, to another vault.

import assert from "node:assert/strict";
import { field, open, press, type Session, sees } from "./session.ts";

const NAME = "write-storm-reports";

export async function buildShareAdoptAndUpdate({ page, url }: Session): Promise<void> {
  await page.goto(url);
  await open(page, "Skills");
  await open(page, "New skill");
  await field(page, "description").fill("Write storm reports for the harbour master");
  await press(page, "Continue");
  assert.match(await field(page, "text").inputValue(), /## Template/);
  await field(page, "text").fill("Report on {{storm}}.\n\n1. Read ");
  await field(page, "text").pressSequentially("@lightho");
  await sees(page, "[role=option]", "@lighthouse-runbook");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Step" }).click();
  await page.keyboard.type("List the damage.");
  await press(page, "Review");
  await sees(page, ".steps li:nth-child(2)", "List the damage.");
  await field(page, "default.storm").fill("the last storm");
  await sees(page, "#sketch pre", "the last storm");
  await sees(page, "#sketch", "Valid");
  await press(page, "Save the skill");

  await sees(page, "h1", NAME);
  await sees(page, "aside a", "@lighthouse-runbook");
  await sees(page, "#rendered", "Report on the last storm.");
  await field(page, "value.storm").fill("the gale");
  await sees(page, "#rendered", "Report on the gale.");
  await open(page, "Share");
  await press(page, "Share");
  await sees(page, "[role=status]", "The Commons has this version");

  await page.getByRole("button", { name: "project" }).click();
  await open(page, "second");
  await open(page, "Commons");
  await sees(page, ".card", "0 adopters");
  await open(page, NAME);
  await sees(page, ".steps", "List the damage.");
  await press(page, "Adopt");
  await press(page, "Approve");
  await sees(page, "aside", "Adopted from commons");
  await open(page, "Commons");
  await sees(page, ".card", /\b1 adopter\b/);

  await page.goto(`${url}/vaults/project/skills/${NAME}`);
  await open(page, "Edit");
  const text = await field(page, "text").inputValue();
  await field(page, "text").fill(`${text}3. Ring the bell.\n`);
  await press(page, "Save");
  await open(page, "Share");
  await sees(page, ".diff .added", "Ring the bell.");
  await press(page, "Share");

  await page.goto(`${url}/vaults/second/skills?adopted=true`);
  await sees(page, ".card .badge", "Update available");
  await open(page, NAME);
  await press(page, "Update");
  await sees(page, ".diff .added", "Ring the bell.");
  await press(page, "Approve");
  await sees(page, ".steps", "Ring the bell.");
  await press(page, "Update");
  await sees(page, "[role=status]", "up to date");
}

export async function uploadASkill({ page, url }: Session): Promise<void> {
  const text = "---\nname: trim-wicks\ndescription: Trims the wicks\nlicense: MIT\n---\n1. Trim.\n";
  await page.goto(url);
  await open(page, "Add knowledge");
  const file = { name: "SKILL.md", mimeType: "text/markdown", buffer: Buffer.from(text) };
  await field(page, "file").setInputFiles(file);
  await sees(page, ".switch label:has(:checked)", /A skill\s+detected/);
  await press(page, "Add it");
  await press(page, "Save");
  await sees(page, "h1", "trim-wicks");
  await sees(page, "aside", "MIT");
}

/** No page is wider than a phone. */
export async function fitAPhone({ page, url }: Session): Promise<void> {
  await page.setViewportSize({ width: 360, height: 740 });
  const paths = ["library", "library/add", "library/write?template=decisions", "skills", "builder"];
  for (const path of [...paths, `skills/${NAME}`, "commons", `commons/${NAME}`, "approvals"]) {
    await page.goto(`${url}/vaults/project/${path}`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, path);
  }
}
