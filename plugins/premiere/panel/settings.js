// `segue install` writes this file afresh as it packs the panel.
module.exports = { endpoint: "" };
