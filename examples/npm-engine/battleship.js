module.exports = require("./engine").createEngine("battleship");
