import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/"] },
  js.configs.recommended,
  { files: ["static/**"], languageOptions: { globals: globals.browser } },
  { files: ["src/**"], languageOptions: { globals: globals.node } },
  { files: ["workloads/**"], languageOptions: { globals: { ...globals.node, ...globals.browser, gc: "readonly" }, sourceType: "commonjs" } },
  { files: ["workloads/**/*.mjs"], languageOptions: { sourceType: "module" } },
];
