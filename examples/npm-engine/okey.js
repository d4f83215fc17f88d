module.exports = require("./engine").createEngine("okey");
