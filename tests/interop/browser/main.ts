// Usage: main.js KBDB [OPTIONS OF `kbdb serve`…]. Each journey goes on from the one before it.

import assert from "node:assert/strict";
import * as library from "./library.ts";
import { withSession } from "./session.ts";
import * as skills from "./skills.ts";

const JOURNEYS = [
  library.uploadSearchEditAndRestore,
  library.addAnImageAndCompleteIt,
  library.showAHostileNote,
  skills.buildShareAdoptAndUpdate,
  skills.uploadASkill,
  skills.fitAPhone,
];

const [kbdb, ...options] = process.argv.slice(2);
assert(kbdb, "name the kbdb executable");
await withSession(kbdb, options, async (session) => {
  for (const journey of JOURNEYS) {
    await journey(session);
    console.log(`ok ${journey.name}`);
  }
});
