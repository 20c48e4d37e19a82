import js from "@eslint/js";

// The page's files share one scope, so tsc, which sees them all, checks that names are defined.
export default [js.configs.recommended, { files: ["src/**"], languageOptions: { sourceType: "script" } }, { rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }], eqeqeq: "error" } }];
