// A page's scripts are joined, so their top-level names are shared. tsc checks those.
module.exports = [
  require("@eslint/js").configs.recommended,
  {
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
  { files: ["examples/**"], languageOptions: { sourceType: "module" }, rules: { "no-undef": "error" } },
  { ignores: ["**/.venv/"] },
];
