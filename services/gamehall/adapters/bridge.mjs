// Runs one npm engine for gamehall: node bridge.mjs FOLDER ENTRY SOCKET_FD
//
// A frame is a 32-bit length, a line of JSON, and then a body of JSON text: the game's data in a
// request, and the result in an answer. Nothing is kept between requests.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Socket } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";

const REQUIRED = ["init", "move", "ended", "scores", "dropPlayer", "currentPlayer", "logLength", "logSlice"];
const WRAPPERS = ["dist/wrapper.js", "dist/wrapper.mjs", "dist/wrapper.cjs", "wrapper.js", "wrapper.mjs", "wrapper.cjs"];

const [folder, entry, fd] = process.argv.slice(2);
let engine;

// Math.random follows the match's seed, so that an engine which uses it can still be replayed.
// It is replaced before the engine loads, since libraries keep a reference to it.
const chance = { key: "", draws: 0 };
Math.random = () => {
  const block = createHash("sha256").update(`${chance.key}:${chance.draws++}`).digest();
  return Number(block.readBigUInt64BE() >> 11n) / 2 ** 53;
};

function mainFile(manifest) {
  let target = manifest.exports?.["."] ?? manifest.exports;
  while (target && typeof target === "object") {
    target = target[0] ?? target.node ?? target.import ?? target.require ?? target.default;
  }
  return target ? join(folder, target) : createRequire(import.meta.url).resolve(folder);
}

// Published engines export the contract from a wrapper, beside a main file that exports their rules.
async function load() {
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const wrapper = WRAPPERS.map((name) => join(folder, name)).find(existsSync);
  const candidates = entry ? [() => join(folder, entry)] : [() => wrapper, () => mainFile(manifest)];
  const missing = (exported) => REQUIRED.filter((name) => typeof exported?.[name] !== "function").length;
  for (const candidate of candidates) {
    let exported;
    try {
      const file = candidate();
      exported = file && (await import(pathToFileURL(file)));
    } catch (error) {
      if (!engine) throw error;
    }
    for (const each of [exported?.default, exported]) {
      if (each && (!engine || missing(each) < missing(engine))) engine = each;
    }
    if (engine && !missing(engine)) break;
  }
  const names = new Set([...Object.keys(engine), ...Object.getOwnPropertyNames(Object.getPrototypeOf(engine) ?? {})]);
  return { version: String(manifest.version ?? "0"), methods: [...names].filter(has).sort() };
}

const has = (method) => typeof engine[method] === "function";

class Fault extends Error {
  constructor(method, cause) {
    super(String(cause?.message ?? cause), { cause });
    this.method = method;
  }
}

async function call(method, ...args) {
  try {
    return await engine[method](...args);
  } catch (error) {
    throw new Fault(method, error);
  }
}

const optional = (method, ...args) => (has(method) ? call(method, ...args) : undefined);

function dataText(method, data) {
  try {
    if (data === undefined || data === null) throw new TypeError("it returned no data");
    return JSON.stringify(data);
  } catch (error) {
    throw Object.assign(new Fault(method, error), { returned: true });
  }
}

// One method, as it is.
async function ask({ method, args }, body) {
  let result;
  try {
    result = engine[method](...(body ? [JSON.parse(body)] : []), ...args);
    return [{ promised: typeof result?.then === "function" }, JSON.stringify(await result)];
  } catch (error) {
    throw new Fault(method, error);
  }
}

// A method that changes the game, with everything that the host needs to know afterwards.
async function act({ method, args, players, logStart }, body) {
  let data = await call(method, ...(body ? [JSON.parse(body)] : []), ...args);
  let text = dataText(method, data);
  let unsaved = false;
  let messages;
  if (has("toSave")) {
    const kept = await call("toSave", data);
    unsaved = !kept && method === "move";
    if (kept) text = dataText("toSave", (data = kept));
  }
  if (has("messages") && !unsaved) {
    const drained = await call("messages", data);
    messages = drained?.messages;
    text = dataText("messages", drained?.data ?? data);
  }

  data = JSON.parse(text);
  const ended = Boolean(await call("ended", data));
  const logLength = await call("logLength", data);
  const facts = {
    unsaved,
    messages,
    ended,
    logLength,
    cancelled: Boolean(await optional("cancelled", data)),
    scores: await call("scores", data),
    currentPlayer: await call("currentPlayer", data),
    rankings: ended ? await optional("rankings", data) : undefined,
    round: await optional("round", data),
    factions: await optional("factions", data),
    slices: [],
  };
  for (const player of [undefined, ...Array(players).keys()]) {
    const told = logLength !== logStart || (method.startsWith("move") && (await differs(body, text, player)));
    const range = { ...(player === undefined ? {} : { player }), start: Math.min(logStart, logLength) };
    facts.slices.push(told ? JSON.stringify((await call("logSlice", data, range)) ?? null) : null);
  }
  return [facts, text];
}

// A move that leaves the log as it was is announced only to those whose view it changed.
async function differs(before, after, player) {
  if (!has("stripSecret")) return before !== after;
  const view = async (text) => JSON.stringify(await call("stripSecret", JSON.parse(text), player));
  return (await view(before)) !== (await view(after));
}

function describe(error) {
  const cause = error.cause ?? error;
  const frames = String(cause?.stack ?? "").split("\n").filter((line) => /^\s+at /.test(line));
  const name = typeof cause?.name === "string" ? cause.name : "an error";
  return { method: error.method, returned: error.returned, name, message: String(error.message), frames };
}

function send(socket, header, body = "") {
  // Half of a surrogate pair, as a message cut short may end with, is no text to Python.
  const whole = (_, value) => (typeof value === "string" ? Buffer.from(value).toString() : value);
  const frame = Buffer.from(`....${JSON.stringify(header, whole)}\n${body}`);
  frame.writeUInt32BE(frame.length - 4);
  socket.write(frame);
}

async function* frames(socket) {
  let pending = Buffer.alloc(0);
  for await (const chunk of socket) {
    pending = Buffer.concat([pending, chunk]);
    if (pending.length >= 4 && pending.length === 4 + pending.readUInt32BE()) {
      yield pending.toString("utf8", 4);
      pending = Buffer.alloc(0);
    }
  }
}

// An engine stuck in a loop would never notice that its service has died.
const watchdog = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, "SIGKILL"), 1000)`;
new Worker(watchdog, { eval: true }).unref();
// Ctrl-C reaches this process too, while the service may still be finishing a move.
process.on("SIGINT", () => {});

const socket = new Socket({ fd: Number(fd) });
send(socket, await load().catch((error) => ({ error: describe(error) })));
try {
  for await (const frame of frames(socket)) {
    const cut = frame.indexOf("\n");
    const request = JSON.parse(frame.slice(0, cut));
    Object.assign(chance, { key: request.chance, draws: 0 });
    try {
      send(socket, ...(await (request.players ? act : ask)(request, frame.slice(cut + 1))));
    } catch (error) {
      send(socket, { error: describe(error) });
    }
  }
} finally {
  process.exit();
}
