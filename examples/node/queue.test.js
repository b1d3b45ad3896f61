// Run with: sentsim serve ../cluster.yaml -- npm test
import assert from "node:assert/strict";
import { env } from "node:process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";

/** @param {string} text host:port */
function address(text) {
  const [host, port] = text.split(":");
  return { host, port: Number(port) };
}

test("every job is done, though the master crashes halfway", { timeout: 60_000 }, async (t) => {
  const connection = { name: env.SENTSIM_GROUP, sentinels: env.SENTSIM_SENTINELS.split(",").map(address) };
  const control = new Redis(address(env.SENTSIM_CONTROL));
  const queue = new Queue("mail", { connection });
  const done = new Set();
  const worker = new Worker("mail", async (job) => void done.add(job.name), { connection });
  for (const client of [queue, worker]) client.on("error", () => {}); // each failed attempt to reconnect
  t.after(() => Promise.all([worker.close(), queue.close(), control.quit()]));

  const names = Array.from({ length: 20 }, (_, i) => `mail-${i}`);
  for (const name of names) {
    if (name === "mail-10") await control.call("SENTSIM", "STEP", "crash: current-master");
    await queue.add(name, {});
    await sleep(100);
  }

  while (done.size < names.length) await sleep(50, null, { signal: t.signal });
  assert.deepEqual(done, new Set(names));
});
