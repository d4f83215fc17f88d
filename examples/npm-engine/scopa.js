module.exports = require("./engine").createEngine("scopa");
