// For a platform that loads a package's main file. Others can require "gamehall-engine/okey" and so on.
const { createEngine } = require("./engine");

module.exports = { ...createEngine(process.env.HALL_ENGINE_GAME || "scopa"), createEngine };
