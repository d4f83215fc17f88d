// The native JSON API over HTTP, and the guest whom this browser plays as.

export const API = new URL("api/v1/", document.baseURI);

export class Refusal extends Error {
  constructor({ code, status, message, details = {} }) {
    super(message);
    Object.assign(this, { code, status, details });
  }
}

const unsaved = new Map();

/** Settings outlive a reload, unless the browser forbids storage. */
export const kept = {
  get(name) {
    try {
      return JSON.parse(localStorage.getItem(`gamehall.${name}`)) ?? unsaved.get(name);
    } catch {
      return unsaved.get(name);
    }
  },
  set(name, value) {
    try {
      localStorage.setItem(`gamehall.${name}`, JSON.stringify(value));
    } catch {
      unsaved.set(name, value);
    }
  },
};

export const guest = () => kept.get("guest");
export const forgetGuest = () => kept.set("guest", null);
export const playerName = () => kept.get("name")?.trim() || `Guest ${guest()?.playerId.slice(-3).toUpperCase()}`;

export function newId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function request(path, body) {
  const token = guest()?.token;
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (body) headers["Content-Type"] = "application/json";
  let answer;
  try {
    const options = { method: body ? "POST" : "GET", headers, body: body && JSON.stringify(body) };
    answer = await (await fetch(new URL(path, API), options)).json();
  } catch {
    throw new Refusal({ code: "OFFLINE", message: "the server cannot be reached; try again in a moment" });
  }
  if (!answer.error) return answer;
  if (token && answer.error.status === "UNAUTHENTICATED") forgetGuest();
  throw new Refusal(answer.error);
}

/** Makes a call again, once, if it failed because the guest's token was no longer good. */
async function renewing(call) {
  try {
    return await call();
  } catch (error) {
    if (error.status !== "UNAUTHENTICATED") throw error;
    return call();
  }
}

export const get = (path, query = {}) => renewing(() => request(`${path}?${new URLSearchParams(query)}`));

/** Creates or joins a match under the player's name, logging in first if need be. */
export function enter(path, body = {}) {
  return renewing(async () => {
    if (!guest()) kept.set("guest", await request("login", {}));
    return request(path, { ...body, playerName: playerName() });
  });
}

let described = [];

/** The games' descriptions. One that is `wanted` and already known spares the request. */
export async function games(wanted) {
  if (!described.some(({ game }) => game === wanted)) described = (await get("games")).games;
  return described;
}
