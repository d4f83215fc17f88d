// Needs the three games' services: `gamehall serve`, or the addresses in HALL_ENGINE_<GAME>.
const assert = require("node:assert/strict");
const { test } = require("node:test");

const NAMES = ["Ann", "Bob", "Cy", "Dee"];
const GAMES = [
  { game: "battleship", players: 2, options: {} },
  { game: "scopa", players: 2, options: { variant: "cirulla", targetScore: "5" } },
  { game: "okey", players: 4, options: { partners: true, countdownSeconds: 2 } },
];

const stored = (data) => JSON.parse(JSON.stringify(data));

// Calls an engine as a platform does: it awaits five methods, and keeps the data only as JSON.
async function start({ game, players, options }) {
  const engine = require(`../${game}`);
  let data = await engine.init(players, [], options, "a seed for the test", 0);
  for (let player = 0; player < players; player++) data = engine.setPlayerMetaData(data, player, { name: NAMES[player] });
  return [engine, stored(data)];
}

for (const setup of GAMES) {
  test(`${setup.game} is played to its end`, async () => {
    let [engine, data] = await start(setup);
    const chat = [];
    const seen = engine.logSlice(data, { player: 1, start: 0 }).log;
    let moves = 0;
    let afterThree;
    while (!engine.ended(data)) {
      const [player] = engine.currentPlayer(data);
      const start = engine.logLength(data);
      const offered = engine.stripSecret(data, player).availableMoves;
      const after = moves % 8 === 5 ? await engine.moveAI(data, player) : await engine.move(data, offered[0], player);
      seen.push(...engine.logSlice(after, { player: 1, start }).log);
      const drained = engine.messages(engine.toSave(after));
      chat.push(...drained.messages);
      data = stored(drained.data);
      if (++moves === 3) afterThree = engine.stripSecret(data, 0);
      assert.ok(moves < 3000);
    }

    assert.equal(engine.currentPlayer(data), undefined);
    assert.equal(engine.cancelled(data), false);
    assert.equal(engine.scores(data).length, setup.players);
    assert.match(chat.at(-1), new RegExp(`^First place: ${NAMES[engine.rankings(data).indexOf(1)]}`));
    assert.deepEqual(engine.messages(data).messages, []);
    assert.deepEqual(seen, engine.logSlice(data, { player: 1, start: 0 }).log);
    const rows = Object.values(engine.stats(data)).flat();
    assert.ok(rows.length && rows.flatMap(Object.values).every((cell) => ["number", "string"].includes(typeof cell)));
    assert.deepEqual(engine.stripSecret(await engine.replay(data), 1), engine.stripSecret(data, 1));
    assert.deepEqual(engine.stripSecret(await engine.replay(data, { to: 3 }), 0), afterThree);
  });

  test(`${setup.game} hides, refuses and drops`, async () => {
    let [engine, data] = await start(setup);
    const [player] = engine.currentPlayer(data);
    data = stored(await engine.move(data, engine.stripSecret(data, player).availableMoves[0], player));
    assert.notDeepEqual(engine.stripSecret(data, player).view, engine.stripSecret(data).view);
    assert.deepEqual(engine.logSlice(data, { player: -1, start: 0 }), engine.logSlice(data, { start: 0 }));
    assert.ok(!JSON.stringify(engine.stripSecret(data, player)).includes(data.packed));
    const key = process.env.HALL_ENGINE_KEY;
    assert.ok(!key || !(JSON.stringify(data) + Buffer.from(data.packed, "base64")).includes(key));

    await assert.rejects(engine.move(data, { fly: true }, player), { status: "INVALID_ARGUMENT", message: /fly/ });
    await assert.rejects(engine.move(data, {}, -1), RangeError);

    data = engine.setPlayerSettings(engine.setPlayerSettings(data, 0, { sound: true }), 0, { theme: "dark" });
    assert.deepEqual([0, 1].map((each) => engine.playerSettings(data, each)), [{ sound: true, theme: "dark" }, {}]);

    const [dropped] = engine.currentPlayer(data);
    data = await engine.dropPlayer(data, dropped);
    assert.ok(!engine.currentPlayer(data)?.includes(dropped));
    assert.equal(engine.messages(data).messages[0], `${NAMES[dropped]} has left the game`);
  });
}

test("a hint is answered, and not saved", async () => {
  const [engine, data] = await start(GAMES[2]);
  const [player] = engine.currentPlayer(data);
  const hinted = await engine.move(data, { hint: {} }, player);
  assert.equal(engine.logSlice(hinted, { player, start: engine.logLength(data) }).log.length, 1);
  assert.equal(engine.toSave(hinted), undefined);
  assert.deepEqual(engine.factions(data)[0], engine.factions(data)[2]);
  assert.notDeepEqual(engine.factions(data)[0], engine.factions(data)[1]);
  assert.equal(engine.round(data), 1);
});
