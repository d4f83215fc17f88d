// A gamehall game as an npm engine.
//
// A platform awaits only init, move, dropPlayer, replay and moveAI. So each of these fetches an
// overview of the whole game and keeps it in the data, and the other methods answer from that.
const { connect } = require("./client");

const FORM = { overview: true, json: true };
const MAX_NAME = 40;

const payload = (value) => ({ json: JSON.stringify(value) });
const parsed = (form) => (form ? JSON.parse(form.json) : null);
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));
const isSeat = (data, player) => Number.isInteger(player) && player >= 0 && player < data.players.length;
const nameOf = (data, seat) => data.players[seat].name || `Player ${seat + 1}`;

function seat(data, player) {
  if (!isSeat(data, player)) throw new RangeError(`the players are numbered 0 to ${data.players.length - 1}`);
  return player;
}

function changePlayer(data, player, change) {
  return { ...data, players: data.players.with(seat(data, player), { ...data.players[player], ...change }) };
}

function tables(stats) {
  const cell = (value) => value.stringValue ?? value.numberValue ?? String(value.boolValue ?? "");
  return mapValues(stats, (rows) => rows.values.map((row) => mapValues(row.structValue.fields, cell)));
}

// The data after one answer of the service.
function adopt(before, { data: packed, overview }) {
  const items = overview.newLog.map((item) => ({ public: parsed(item.public), private: mapValues(item.private, parsed) }));
  return {
    ...before,
    packed,
    log: [...before.log, ...items],
    messages: [...before.messages, ...overview.messages],
    unsaved: overview.unsaved,
    ended: overview.ended,
    cancelled: overview.cancelled,
    scores: overview.scores,
    rankings: overview.rankings,
    current: overview.currentPlayers,
    round: overview.round,
    factions: overview.factions,
    stats: tables(overview.stats),
    spectatorView: parsed(overview.spectatorView),
    seats: overview.seats.map((each) => ({ view: parsed(each.view), moves: each.legalMoves.map(parsed) })),
  };
}

function announceEnd(data) {
  const winners = data.rankings.flatMap((rank, each) => (rank === 1 ? [nameOf(data, each)] : []));
  const line = data.cancelled ? "The game is cancelled" : `First place: ${winners.join(" and ")}`;
  return { ...data, messages: [...data.messages, line] };
}

function visibleLog(data, player, start = 0, end = undefined) {
  const items = data.log.slice(Math.max(start ?? 0, 0), (end ?? Infinity) + 1);
  return items.map((item) => (isSeat(data, player) && item.private[player]) || item.public).filter(Boolean);
}

const movesOf = (data, player) => (isSeat(data, player) ? data.seats[player].moves : []);

/** `settings` may give `address`, `key` and `ca`; otherwise they come from the environment. */
function createEngine(game, settings) {
  let connection;
  const call = (method, request) => (connection ??= connect(game, settings))(method, request);

  // Nobody here keeps time, so a countdown is run out at once.
  async function settle(before, answer) {
    let data = adopt(before, answer);
    while (!data.ended && !data.current.length && answer.overview.deadlineMs !== undefined) {
      answer = await call("PassDeadline", { data: data.packed, form: FORM });
      data = { ...adopt(data, answer), steps: [...data.steps, "deadline"] };
    }
    return data.ended && !before.ended ? announceEnd(data) : data;
  }

  // Names are set without waiting, so the rules learn of them with the next call.
  async function withNames(data) {
    for (const [player, { name, told }] of data.players.entries()) {
      if (name === told) continue;
      const plain = [...name.normalize().replace(/\p{C}/gu, " ")].slice(0, MAX_NAME).join("");
      const answer = await call("SetPlayerMetaData", { data: data.packed, player, name: plain, form: FORM });
      data = changePlayer(adopt(data, answer), player, { told: name });
    }
    return data;
  }

  async function change(before, method, request) {
    const data = await withNames(before);
    return settle(data, await call(method, { data: data.packed, ...request, form: FORM }));
  }

  const play = (data, method, request) => change({ ...data, steps: [...data.steps, "move"] }, method, request);

  return {
    async init(players, expansions, options, seed, creator) {
      const request = { players, expansions, options: payload(options ?? {}), seed, creator: creator ?? undefined };
      const answer = await call("Init", { ...request, form: FORM });
      const nobody = () => ({ name: "", told: "", settings: {} });
      return settle({ game, players: answer.overview.seats.map(nobody), steps: [], log: [], messages: [] }, answer);
    },
    move: async (data, move, player) => play(data, "Move", { move: payload(move), player: seat(data, player) }),
    moveAI: async (data, player) => play(data, "MoveBot", { player: seat(data, player) }),
    async dropPlayer(data, player) {
      if (data.ended) return data;
      const messages = [...data.messages, `${nameOf(data, seat(data, player))} has left the game`];
      return change({ ...data, messages }, "DropPlayer", { player });
    },
    async replay(data, options) {
      // The service counts timed steps as moves, and a platform does not.
      const moves = data.steps.flatMap((step, index) => (step === "move" ? [index] : []));
      const to = moves[options?.to];
      const answer = await call("Replay", { data: data.packed, to, form: FORM });
      const players = data.players.map((each) => ({ ...each, told: "" }));
      return settle({ ...data, players, steps: data.steps.slice(0, to), log: [] }, answer);
    },

    ended: (data) => data.ended,
    scores: (data) => data.scores,
    currentPlayer: (data) => (data.ended ? undefined : data.current),
    logLength: (data) => data.log.length,
    logSlice(data, { player, start, end } = {}) {
      const log = visibleLog(data, player, start, end);
      return (end ?? Infinity) < data.log.length - 1 ? { log } : { log, availableMoves: movesOf(data, player) };
    },
    setPlayerMetaData: (data, player, { name }) => changePlayer(data, player, { name: String(name ?? "") }),
    setPlayerSettings(data, player, changed) {
      return changePlayer(data, player, { settings: { ...data.players[seat(data, player)].settings, ...changed } });
    },
    playerSettings: (data, player) => data.players[seat(data, player)].settings,
    rankings(data) {
      return data.ended ? data.rankings : data.scores.map((own) => 1 + data.scores.filter((s) => s > own).length);
    },
    round: (data) => data.round,
    cancelled: (data) => data.cancelled,
    factions: (data) => data.players.map((_, each) => data.factions[each] || undefined),
    stripSecret: (data, player) => ({
      game,
      players: data.players.map(({ name }, each) => ({ name, score: data.scores[each] })),
      currentPlayers: data.current,
      ended: data.ended,
      view: isSeat(data, player) ? data.seats[player].view : data.spectatorView,
      availableMoves: movesOf(data, player),
      log: visibleLog(data, player),
    }),
    toSave: (data) => (data.unsaved ? undefined : data),
    messages: (data) => ({ messages: data.messages, data: { ...data, messages: [] } }),
    stats: (data) => data.stats,
  };
}

module.exports = { createEngine };
