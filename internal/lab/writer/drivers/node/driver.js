// Writes through ioredis or node-redis. driver.go, two folders up, describes the protocol.
"use strict";

const readline = require("node:readline");

/**
 * @typedef {object} Settings
 * @property {"ioredis" | "node-redis"} kind
 * @property {string[]} sentinels
 * @property {string} group
 * @property {string} [username]
 * @property {string} [password]
 * @property {string} [sentinelUsername]
 * @property {string} [sentinelPassword]
 * @property {number} [timeout]
 * @property {number} [sentinelTimeout]
 * @property {number} [connectTimeout]
 * @property {number} [retries]
 * @property {number} [backoff]
 * @property {number} [maxBackoff]
 * @property {number} [askEvery]
 * @property {number} [waitReplicas]
 * @property {number} [waitTimeout]
 * @property {boolean} [closeOnTimeout]
 * @property {boolean} [reconnectOnReadonly]
 * @property {boolean} [subscribe]
 * @property {boolean} [learnSentinels]
 * @property {boolean} [checkRole]
 */

/**
 * @typedef {object} Client
 * @property {(key: string, value: string) => Promise<unknown>} set
 * @property {(replicas: number, timeout: number) => Promise<number>} wait
 * @property {() => unknown} close
 */

/** @param {string} address */
function endpoint(address) {
  const colon = address.lastIndexOf(":");
  return { host: address.slice(0, colon), port: Number(address.slice(colon + 1)) };
}

/** @param {Settings} s @returns {Client} */
function openIORedis(s) {
  const { Redis } = require("ioredis");
  const { backoff = 0, maxBackoff = 0 } = s;
  const redis = new Redis({
    sentinels: s.sentinels.map(endpoint),
    name: s.group,
    username: s.username,
    password: s.password,
    sentinelUsername: s.sentinelUsername,
    sentinelPassword: s.sentinelPassword,
    commandTimeout: s.timeout || undefined,
    socketTimeout: (s.closeOnTimeout && s.timeout) || undefined,
    sentinelCommandTimeout: s.sentinelTimeout || undefined,
    connectTimeout: s.connectTimeout,
    maxRetriesPerRequest: s.retries,
    retryStrategy: backoff ? (times) => Math.min(backoff * 2 ** (times - 1), maxBackoff) + Math.floor(Math.random() * 200) : undefined,
    reconnectOnError: s.reconnectOnReadonly ? (err) => err.message.includes("READONLY") : undefined,
    failoverDetector: s.subscribe,
    updateSentinels: s.learnSentinels,
    enableReadyCheck: s.checkRole,
  });
  redis.on("error", (error) => console.error(String(error)));
  return { set: (key, value) => redis.set(key, value), wait: (n, ms) => redis.wait(n, ms), close: () => redis.disconnect() };
}

/** @param {Settings} s @returns {Promise<Client>} */
async function openNodeRedis(s) {
  const { createSentinel } = require("redis");
  const sentinel = createSentinel({
    sentinelRootNodes: s.sentinels.map(endpoint),
    name: s.group,
    maxCommandRediscovers: s.retries,
    scanInterval: s.askEvery,
    nodeClientOptions: {
      username: s.username,
      password: s.password,
      socket: { connectTimeout: s.connectTimeout, socketTimeout: s.timeout },
    },
    sentinelClientOptions: {
      username: s.sentinelUsername,
      password: s.sentinelPassword,
      socket: { connectTimeout: s.connectTimeout, socketTimeout: s.sentinelTimeout },
      // Without a PING, socketTimeout would close a subscription that is merely quiet.
      pingInterval: (s.sentinelTimeout ?? 0) / 2,
    },
  });
  sentinel.on("error", (error) => console.error(String(error)));
  await sentinel.connect();
  return { set: (key, value) => sentinel.set(key, value), wait: (n, ms) => sentinel.wait(n, ms), close: () => sentinel.destroy() };
}

/** @param {Client} client @param {Settings} s @param {string} key @param {string} value */
async function write(client, s, key, value) {
  await client.set(key, value);
  if (s.waitReplicas && (await client.wait(s.waitReplicas, s.waitTimeout ?? 0)) < s.waitReplicas) {
    throw new Error("too few replicas have the write");
  }
}

async function main() {
  /** @type {Settings | undefined} */
  let settings;
  /** @type {Client | undefined} */
  let client;
  for await (const line of readline.createInterface({ input: process.stdin })) {
    try {
      if (!settings) {
        settings = JSON.parse(line);
      } else if (line === "close") {
        await client?.close();
        client = undefined;
      } else {
        const [key, value] = line.split(" ");
        client ??= settings.kind === "ioredis" ? openIORedis(settings) : await openNodeRedis(settings);
        await write(client, settings, key, value);
      }
      console.log("ok");
    } catch (error) {
      console.log(JSON.stringify(String(error)));
    }
  }
  process.exit();
}

main();
