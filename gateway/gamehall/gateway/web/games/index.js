// How each game is shown. A game overrides what it wants of `plain`, which can show any game.

import { battleship } from "./battleship.js";
import { okey } from "./okey.js";
import { plain } from "./plain.js";
import { scopa } from "./scopa.js";
import { threecards } from "./threecards.js";

const KNOWN = new Map(Object.entries({ scopa, okey, battleship, threecards }));

/** Takes a game's entry in GET /api/v1/games. */
export function presentation({ game, title = game, playerCounts = [], botLevels = [] }) {
  const variants = [{ label: "Standard", options: {}, players: playerCounts }];
  return { game, title, botLevels, variants, ...plain, ...KNOWN.get(game) };
}
